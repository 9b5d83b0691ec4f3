// Memories that may contradict each other, side by side.

import { h } from "../lib/dom.js";
import { ownerFields } from "../lib/owners.js";
import { mayWrite } from "../lib/session.js";
import { settleButton } from "../memory/actions.js";
import { findAll, memoryRow } from "../memory/row.js";
import { empty, live, paged } from "../parts/loading.js";
import { heading } from "../parts/text.js";

const MOST_RIVALS = 10;

export function disputesView({ owner, signal }) {
  const whenEmpty = () =>
    empty("check", "Nothing is in dispute", "When two memories may contradict each other, they wait here.");
  const row = (memory) => dispute(memory, mayWrite(owner));
  return [
    heading("Disputes", "When it is unclear whether a fact has changed, both memories stay until someone decides."),
    h("div.disputes", live(signal, paged("memories", { ...ownerFields(owner), disputed: true }, { row, whenEmpty }))),
  ];
}

/** Both sides are in the listing, so a dispute is shown once, with its later memory. */
async function dispute(memory, writable) {
  const rivals = await findAll("memories", memory.disputed_with.slice(0, MOST_RIVALS));
  if (!rivals.some((rival) => isLater(memory, rival))) return null;
  const shown = [memory, ...rivals];
  const side = (each) => h("div.side", memoryRow(each), writable && settleButton("This one is right", each, shown));
  const keepAll = settleButton(rivals.length > 1 ? "All hold" : "Both hold", memory, rivals, true);
  return [h("div.sides", shown.map(side)), writable && h("div.actions", keepAll)];
}

function isLater(memory, rival) {
  const gap = Date.parse(memory.occurred_at) - Date.parse(rival.occurred_at);
  return gap ? gap > 0 : memory.id > rival.id;
}
