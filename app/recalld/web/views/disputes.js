// Memories that may contradict each other, side by side.

import { h } from "../lib/dom.js";
import { mayWrite } from "../lib/session.js";
import { keepAllButton, membersOf, readDisputes, winnerButton } from "../memory/disputes.js";
import { memoryRow } from "../memory/row.js";
import { filterFields, scopeFilter, toolbar } from "../parts/filters.js";
import { empty, filtered, pagedFrom } from "../parts/loading.js";
import { heading } from "../parts/text.js";

export function disputesView({ owner, signal }) {
  const row = async (dispute) => sides(await membersOf(dispute), mayWrite(owner));
  const loaderFor = (route) => {
    const title = route.scope || route.unscoped ? "No dispute fits this filter" : "Nothing is in dispute";
    const whenEmpty = () => empty("check", title, "When two memories may contradict each other, they wait here.");
    return pagedFrom((page) => readDisputes(filterFields(route), page), { row, whenEmpty });
  };
  return [
    heading("Disputes", "When it is unclear whether a fact has changed, both memories stay until someone decides."),
    toolbar(scopeFilter(owner, signal)),
    h("div.disputes", filtered(signal, loaderFor)),
  ];
}

function sides(memories, writable) {
  const shown = memories.toSorted((first, second) => Date.parse(second.occurred_at) - Date.parse(first.occurred_at));
  const side = (each) => h("div.side", memoryRow(each), writable && winnerButton(each, shown));
  return [h("div.sides", shown.map(side)), writable && h("div.actions", keepAllButton(shown))];
}
