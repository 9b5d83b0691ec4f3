// A memory in a list.

import { findAll } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { excerpt, label } from "../lib/format.js";
import { addressWith, currentRoute } from "../lib/route.js";
import { icon } from "../parts/icons.js";
import { badge, facts, meter, scopeBadge, speaker, stored, time } from "../parts/text.js";

const STATUSES = {
  candidate: ["info", "Said once. It becomes active when it is repeated or confirmed."],
  active: ["good", "It holds."],
  dormant: ["quiet", "It has faded. A matching query still finds it."],
  superseded: ["quiet", "It was replaced, and stays out of results."],
  forgotten: ["quiet", "It was retired with nothing in its place, and stays out of results."],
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
  const status = memory.status === "superseded" && !memory.superseded_by ? "forgotten" : memory.status;
  const isPinned = memory.pinned && holds(memory);
  return [
    badge(label(status), ...STATUSES[status]),
    memory.disputed_with.length > 0 && badge("Disputed", "warn", "Another memory may contradict it."),
    isPinned && badge([icon("pin"), "Pinned"], "plain", "It never fades and is part of every context."),
    scopeBadge(memory),
  ];
}

/** Filled in once the row is up, so that a list never waits for its sources. */
function sourceLine(memory) {
  if (!memory.source_ids.length) return null;
  const line = h("p.source", icon("chats"));
  findAll("events", memory.source_ids.slice(0, 1)).then(
    ([event]) =>
      line.append(event ? stored(`${speaker(event)}: “${excerpt(event.text, 200)}”`) : "Its message was erased."),
    () => line.append("Its message could not be loaded."),
  );
  return line;
}
