// How a memory and those in its line changed, the latest first.

import { h } from "../lib/dom.js";
import { count, excerpt, label } from "../lib/format.js";
import { stored, time } from "../parts/text.js";

const MOST_CHANGES = 100;
const TITLES = { restored: "Brought back", promoted: "Became active" };

export function changeList(memory, changes) {
  // Which fields a correction took over is bookkeeping, and its creation already says that it is one.
  const told = changes.filter((change) => change.action !== "inherited");
  const earlier = told.length - MOST_CHANGES;
  const newestFirst = told.slice(-MOST_CHANGES).reverse();
  return [
    h(
      "ol.changes",
      newestFirst.map((change) => changeRow(memory, change)),
    ),
    earlier > 0 && h("p.hint", `And ${count(earlier, "earlier change")}.`),
  ];
}

function changeRow(memory, change) {
  const { text: before, ...others } = change.previous;
  const fields = isPinning(change) ? [] : Object.keys(others).map((name) => label(name).toLowerCase());
  return h(
    "li",
    { "data-own": change.memory_id === memory.id },
    h("div.caption", h("strong", title(change)), time(change.at)),
    (before || change.text !== memory.text) &&
      h("p", before && [h("del", stored(excerpt(before))), " "], stored(excerpt(change.text))),
    h(
      "p.hint",
      change.reason,
      change.wording && [" In other words: “", stored(excerpt(change.wording)), "”"],
      fields.length > 0 && ` Changed: ${fields.join(", ")}.`,
      change.author && [" By ", stored(change.author), "."],
    ),
  );
}

const isPinning = (change) => change.action === "edited" && String(Object.keys(change.previous)) === "pinned";

function title(change) {
  if (change.correction) return ["created", "repeated"].includes(change.action) ? "Correction" : "Corrected";
  if (isPinning(change)) return change.previous.pinned ? "Unpinned" : "Pinned";
  return TITLES[change.action] ?? label(change.action);
}
