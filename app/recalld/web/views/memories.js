// Listing and searching an owner's memories.

import { ask } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { ownerFields, searchFields } from "../lib/owners.js";
import { isOwn, mayWrite } from "../lib/session.js";
import { addMemory } from "../memory/forms.js";
import { findAll, memoryRow } from "../memory/row.js";
import { button, options, searchBox } from "../parts/controls.js";
import { empty, live, paged, rows } from "../parts/loading.js";
import { heading } from "../parts/text.js";

const MOST_MATCHES = 20;
const FILTERS = {
  Current: {},
  Pinned: { pinned: true },
  Candidates: { status: "candidate" },
  Dormant: { status: "dormant" },
  Superseded: { status: "superseded" },
  Expired: { status: "expired" },
  All: { status: "all" },
};

export function memoriesView({ owner, signal }) {
  let load = listing(owner, "Current");
  const list = live(signal, () => load());
  const choose = (text) => {
    filter.disabled = Boolean(text);
    load = text ? () => matches(owner, text) : listing(owner, filter.value);
    list.reload();
  };
  const names = Object.keys(FILTERS).map((name) => [name, name]);
  const filter = h("select", { "aria-label": "Show", onchange: () => choose("") }, options(names));
  const add = mayWrite(owner) && button("Add memory", () => addMemory(owner), { icon: "add", look: "primary" });
  return [
    heading(isOwn(owner) ? "Your memories" : "Memories", "What is remembered, and where it came from.", add),
    h("div.toolbar", searchBox("Search memories", choose), filter),
    list,
  ];
}

function listing(owner, filter) {
  const whenEmpty = () =>
    filter === "Current"
      ? empty("memories", "Nothing is remembered yet", "Facts appear here as they are captured from chat or added.")
      : empty("memories", "No memory fits this filter", "Choose “All” to see every memory.");
  return paged("memories", { ...ownerFields(owner), ...FILTERS[filter] }, { row: memoryRow, whenEmpty });
}

/** Looking is not an access: it must not strengthen what it finds. */
async function matches(owner, text) {
  const query = { text, kinds: ["memory"], include_ended: true, limit: MOST_MATCHES, touch: false };
  const { results, verdict } = await ask("queries", { ...searchFields(owner), ...query });
  if (!results.length) return empty("search", "No memory matches", "Try other words.");
  const memories = await findAll(
    "memories",
    results.map((result) => result.id),
  );
  const note =
    verdict === "none" ? "Nothing matches well. These come closest." : "Best matches first, past ones included.";
  return [h("p.hint.above", note), rows(memories.map(memoryRow))];
}
