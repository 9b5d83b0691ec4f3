// The list of chats, and the search through all their messages.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, day, excerpt, moment } from "../lib/format.js";
import { visibly } from "../lib/owners.js";
import { chatAddress } from "../chat/links.js";
import { foundRow } from "../chat/message.js";
import { chatReader, noMatch } from "../chat/reader.js";
import { filterFields, scopeFilter, searchBox, toolbar } from "../parts/filters.js";
import { firstSteps } from "../parts/first-steps.js";
import { empty, filtered, paged } from "../parts/loading.js";
import { facts, heading, scopeBadge, stored, time } from "../parts/text.js";

const OPENING_CHARACTERS = 160;

export function chatsView(route) {
  if (route.chat || route.loose) return chatReader(route);
  return [
    heading("Chats", "Every message as it was said. Memories are captured from these."),
    toolbar(searchBox("Search all messages"), scopeFilter(route.owner, route.signal)),
    filtered(route.signal, (now) => (now.search ? matches(now) : chats(now))),
  ];
}

function matches(route) {
  const parameters = { ...filterFields(route), search: route.search, order: "newest" };
  return paged("events", parameters, { row: (event) => foundRow(event, route.search), whenEmpty: noMatch });
}

function chats(route) {
  const { owner, scope, unscoped } = route;
  const list = paged("sessions", filterFields(route), { row: (chat) => chatRow(owner, chat), whenEmpty: () => null });
  return async () => {
    const [listed, loose] = await Promise.all([
      list(),
      get("events", { ...filterFields(route), without_session: true, limit: 1 }),
    ]);
    const link = h("a.link", { href: chatAddress(owner, {}) }, "Read the messages that belong to no chat");
    if (listed || loose.items.length) return [loose.items.length > 0 && h("p.above", link), listed];
    return scope || unscoped
      ? empty("chats", "No chat fits this filter")
      : empty("chats", "No chats yet", firstSteps(owner));
  };
}

function chatRow(owner, chat) {
  const title = excerpt(chat.opening.replace(/\s+/g, " ").trim(), OPENING_CHARACTERS) || "No text";
  const link = h("a.title", { href: chatAddress(owner, chat) }, stored(title));
  const start = day(chat.started_at) !== day(chat.ended_at) && `since ${day(chat.started_at)}`;
  const about = facts(
    scopeBadge(chat),
    visibly(chat.session_id),
    count(chat.events, "message"),
    time(chat.ended_at, moment),
    start,
  );
  return h("div.row.opens", h("div.body", link, about));
}
