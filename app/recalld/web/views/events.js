// The messages as they were said.

import { path, remove } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { countOfRecords, excerpt, moment } from "../lib/format.js";
import { ownerFields } from "../lib/owners.js";
import { mayWrite } from "../lib/session.js";
import { button, checkbox } from "../parts/controls.js";
import { confirmErasure } from "../parts/dialogs.js";
import { empty, live, paged } from "../parts/loading.js";
import { notify } from "../parts/notices.js";
import { badge, facts, heading, quote, speaker, stored, time } from "../parts/text.js";

export function eventsView({ owner, signal }) {
  const whenEmpty = () =>
    empty(
      "events",
      "No events yet",
      h("p", "Messages that your chatbot sends to ", h("code", "POST /v1/events"), " appear here."),
    );
  const row = (event) => eventRow(event, owner);
  return [
    heading("Events", "Every message as it was said, newest first. Memories are captured from these."),
    live(signal, paged("events", { ...ownerFields(owner), order: "newest" }, { row, whenEmpty })),
  ];
}

function eventRow(event, owner) {
  const who = badge(stored(speaker(event)), event.role === "user" ? "good" : "quiet");
  const text = event.text.trim() ? h("p", stored(excerpt(event.text, 2000))) : h("p.hint", "No text");
  const erase = button(null, () => eraseEvent(event, owner), {
    icon: "erase",
    name: "Erase event",
    look: "plain",
    focus: event.id,
  });
  return h(
    "div.row",
    h("div.body", text, facts(who, event.session_id, time(event.occurred_at, moment))),
    mayWrite(owner) && erase,
  );
}

function eraseEvent(event, owner) {
  const erase = async ({ chat }) => {
    const erasing = chat
      ? remove("events", { ...ownerFields(owner), session_id: event.session_id })
      : remove(path`events/${event.id}`);
    notify(`Erased ${countOfRecords(await erasing)}.`);
  };
  confirmErasure({
    title: "Erase this event?",
    quoted: quote(excerpt(event.text)),
    consequence: "Memories that came from it alone go with it.",
    fields: event.session_id && checkbox("Erase the whole chat", { name: "chat" }),
    erase,
  });
}
