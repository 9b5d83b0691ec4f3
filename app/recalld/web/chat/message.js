// One message: in full with its captured facts, or as the result of a search.

import { path, remove } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { excerpt, label, moment } from "../lib/format.js";
import { ownerOf } from "../lib/owners.js";
import { mayWrite } from "../lib/session.js";
import { holds, memoryLink } from "../memory/row.js";
import { button } from "../parts/controls.js";
import { confirmErasure } from "../parts/dialogs.js";
import { icon } from "../parts/icons.js";
import { reportErasure } from "../parts/outcomes.js";
import { aroundMatch, badge, facts, marked, quote, scopeBadge, speaker, stored, time } from "../parts/text.js";
import { chatAddress } from "./links.js";

export function messageRow(event) {
  const spans = event.facts.map((fact) => fact.span).filter(Boolean);
  const text = event.text.trim() ? h("p", marked(event.text, spans)) : h("p.hint", "No text");
  const captured = event.facts.length > 0 && h("ul.captured", { "aria-label": "Captured" }, event.facts.map(factRow));
  const about = facts(who(event), !event.session_id && scopeBadge(event), time(event.occurred_at, moment));
  const erase = button(null, () => eraseMessage(event), {
    icon: "erase",
    name: "Erase message",
    look: "plain",
    focus: event.id,
  });
  return h(
    "div.row",
    { "data-role": event.role },
    h("div.body", about, text, captured),
    mayWrite(ownerOf(event)) && erase,
  );
}

export function foundRow(event, search) {
  const href = chatAddress(ownerOf(event), event, event.id);
  const link = h("a.title", { href }, aroundMatch(event.text, firstMatch(event.text, search)));
  const about = facts(who(event), scopeBadge(event), event.session_id, time(event.occurred_at, moment));
  return h("div.row.opens", h("div.body", link, about));
}

const who = (event) => badge(stored(speaker(event)), event.role === "user" ? "good" : "quiet");

function factRow(fact) {
  const status = !holds(fact) && badge(fact.status === "superseded" ? "No longer holds" : label(fact.status), "quiet");
  return h("li", icon("memories"), memoryLink(fact.id, fact.text), status);
}

/** Only for showing the match, in code points. One that differs in its accents is not found here. */
function firstMatch(text, search) {
  const [word] = search.match(/[\p{L}\p{N}]+/u) ?? [];
  const found = word && new RegExp(`(?<![\\p{L}\\p{N}])${word}`, "iu").exec(text);
  if (!found) return null;
  const start = Array.from(text.slice(0, found.index)).length;
  return [start, start + Array.from(found[0]).length];
}

function eraseMessage(event) {
  confirmErasure({
    title: "Erase this message?",
    quoted: quote(excerpt(event.text)),
    consequence: "Memories that came from it alone go with it, and whatever they replaced holds again.",
    erase: async () => reportErasure(ownerOf(event), await remove(path`events/${event.id}`)),
  });
}
