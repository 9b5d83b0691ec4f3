// The ways into a chat.

import { h } from "../lib/dom.js";
import { addressOf } from "../lib/route.js";

/** A session's name is unique only within its scope. Events without a session are read as one `loose` chat. */
export function chatAddress(owner, { session_id, scope }, event) {
  const chat = session_id ? { chat: session_id, in: scope } : { loose: "true" };
  return addressOf({ view: "chats", owner, ...chat, event });
}

export const chatLink = (owner, event) =>
  h("a.link", { href: chatAddress(owner, event, event.id) }, "Read in the chat");
