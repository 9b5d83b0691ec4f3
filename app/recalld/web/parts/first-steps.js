// What an empty page says about getting data in.

import { h } from "../lib/dom.js";
import { boundOwners, mayWrite, session } from "../lib/session.js";
import { button } from "./controls.js";
import { importFile } from "./importing.js";

/** Without an owner, these are the steps for an empty tenant. */
export function firstSteps(owner) {
  if (owner ? !mayWrite(owner) : session.grant.read_only) return null;
  const code = (text) => h("code", text);
  const steps = [
    [
      "Have your chatbot send its messages to ",
      code("POST /v1/events"),
      ", or talk to its model through the chat proxy.",
    ],
    ["Import your past chats, or an export of recalld or mem0."],
    ["To look round first, run ", code("recalld demo"), ", which adds a fictional user."],
  ];
  // With a key to their own page, the reader is the chatbot's user and not its developer.
  const shown = boundOwners().length ? [steps[1]] : steps;
  return [
    h(
      "ul.steps",
      shown.map((step) => h("li", step)),
    ),
    button("Import a file", () => importFile(owner), { icon: "upload" }),
  ];
}
