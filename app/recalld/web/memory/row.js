// A memory in a list.

import { find, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { excerpt, label } from "../lib/format.js";
import { addressWith, currentRoute } from "../lib/route.js";
import { icon } from "../parts/icons.js";
import { badge, facts, meter, speaker, stored, time } from "../parts/text.js";

const STATUSES = {
  candidate: ["info", "Said once. It becomes active when it is repeated or confirmed."],
  active: ["good", "It holds."],
  dormant: ["quiet", "It has faded. A matching query still finds it."],
  superseded: ["quiet", "It was replaced or forgotten, and stays out of results."],
  expired: ["quiet", "Its time has passed, and it stays out of results."],
};

export const holds = (memory) => !["superseded", "expired"].includes(memory.status);

export function memoryRow(memory) {
  const about = facts(memoryBadges(memory), memory.namespace, time(memory.occurred_at));
  const body = h("div.body", memoryLink(memory.id, memory.text), sourceLine(memory), about);
  return h("div.row.opens", { "data-ended": !holds(memory) }, body, meter("Strength", memory.strength));
}

export function memoryLink(id, text) {
  const current = currentRoute().memory === id && "true";
  const attributes = {
    href: addressWith({ memory: id }),
    "data-focus": id,
    "data-memory": id,
    "aria-current": current,
  };
  return h("a.title", attributes, stored(excerpt(text)));
}

export function memoryBadges(memory) {
  return [
    badge(label(memory.status), ...STATUSES[memory.status]),
    memory.disputed_with.length > 0 && badge("Disputed", "warn", "Another memory may contradict it."),
    memory.pinned && badge([icon("pin"), "Pinned"], "plain", "It never fades and is part of every context."),
  ];
}

export async function findAll(collection, ids) {
  const found = await Promise.all(ids.map((id) => find(collection + path`/${id}`)));
  return found.filter(Boolean);
}

/** Filled in once the row is up, so that a list never waits for its sources. */
function sourceLine(memory) {
  if (!memory.source_ids.length) return null;
  const line = h("p.source", icon("events"));
  findAll("events", memory.source_ids.slice(0, 1)).then(
    ([event]) =>
      line.append(event ? stored(`${speaker(event)}: “${excerpt(event.text, 200)}”`) : "Its message was erased."),
    () => line.append("Its message could not be loaded."),
  );
  return line;
}
