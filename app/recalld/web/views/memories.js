// Listing and searching an owner's memories.

import { ask, findAll, get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { ownerFields, searchFields } from "../lib/owners.js";
import { refine } from "../lib/route.js";
import { isOwn, mayWrite } from "../lib/session.js";
import { addMemory } from "../memory/forms.js";
import { holds, memoryRow } from "../memory/row.js";
import { button, options } from "../parts/controls.js";
import { filterFields, scopeFilter, scopesOf, searchBox, toolbar } from "../parts/filters.js";
import { firstSteps } from "../parts/first-steps.js";
import { empty, filtered, paged, rows } from "../parts/loading.js";
import { heading } from "../parts/text.js";
import { unreadableNotice } from "../parts/unreadable.js";

const MOST_RELATED = 10;
const LEAST_RELEVANCE = 0.05;
const FILTERS = {
  current: ["Current", {}],
  pinned: ["Pinned", { pinned: true }],
  candidate: ["Candidates", { status: "candidate" }],
  dormant: ["Dormant", { status: "dormant" }],
  superseded: ["Superseded or forgotten", { status: "superseded" }],
  expired: ["Expired", { status: "expired" }],
  all: ["All", { status: "all" }],
};

const chosen = (show) => (Object.hasOwn(FILTERS, show) ? show : "current");

export function memoriesView({ owner, show, signal }) {
  const names = Object.entries(FILTERS).map(([name, [text]]) => [name, text]);
  const filter = h("select", { "aria-label": "Show", onchange: () => refine({ show: filter.value }) }, options(names));
  filter.value = chosen(show);
  const add = mayWrite(owner) && button("Add memory", () => addMemory(owner), { icon: "add", look: "primary" });
  return [
    heading(isOwn(owner) ? "Your memories" : "Memories", "What is remembered, and where it came from.", add),
    unreadableNotice(owner),
    toolbar(searchBox("Search memories"), filter, scopeFilter(owner, signal)),
    filtered(signal, (route) => (route.search ? matches(route) : listing(route))),
  ];
}

const parametersOf = (route) => ({ ...filterFields(route), ...FILTERS[chosen(route.show)][1], search: route.search });

function listing(route) {
  const whenEmpty = async () => {
    if (!(await hasAny(ownerFields(route.owner))))
      return empty("memories", "Nothing is remembered yet", firstSteps(route.owner));
    const title = chosen(route.show) === "current" ? "No memory holds here now" : "No memory fits this filter";
    return empty("memories", title, await hintAtOthers(route));
  };
  return paged("memories", parametersOf(route), { row: memoryRow, whenEmpty });
}

/** The memories that have the typed words. Once those are all listed, the closest in meaning follow. */
function matches(route) {
  const listed = new Set();
  const row = (memory) => listed.add(memory.id) && memoryRow(memory);
  const load = paged("memories", parametersOf(route), { row, whenEmpty: () => null });
  return async () => {
    const [found, close] = await Promise.all([load(), closest(route)]);
    const hasMore = Boolean(found?.[1]);
    const related = hasMore ? [] : close.filter((memory) => !listed.has(memory.id));
    const hint = await hintAtOthers(route);
    if (!found && !related.length) return empty("search", "No memory matches", hint ?? "Try other words.");
    const lead = found ? "Also close in meaning" : "No memory has these words. The closest in meaning";
    return [
      found,
      related.length > 0 && [h("h2.between", lead), rows(related.map(memoryRow))],
      hint && h("p.hint.between", hint),
    ];
  };
}

/** Looking is not an access: it must not strengthen what it finds. */
async function closest(route) {
  const { owner, search: text, scope, unscoped } = route;
  const { status, pinned } = FILTERS[chosen(route.show)][1];
  const scopes = scope ? [scope] : unscoped ? [] : await scopesOf(owner);
  const query = { text, scopes, kinds: ["memory"], include_ended: Boolean(status), touch: false };
  const { results } = await ask("queries", {
    ...searchFields(owner),
    ...query,
    limit: MOST_RELATED,
    min_relevance: LEAST_RELEVANCE,
  });
  const memories = await findAll(
    "memories",
    results.map((result) => result.id),
  );
  const hasStatus = (memory) => (status ? [memory.status, "all"].includes(status) : holds(memory));
  return memories.filter(
    (memory) => hasStatus(memory) && (!pinned || memory.pinned) && (!scope || memory.scope === scope),
  );
}

const hasAny = async (fields) => (await get("memories", { status: "all", ...fields, limit: 1 })).items.length > 0;

/** Says so if “All” would show more than the list has. */
async function hintAtOthers(route) {
  const fields = { ...filterFields(route), search: route.search };
  if (chosen(route.show) === "current" && (await hasAny({ ...fields, status: "superseded" })))
    return "There are superseded or forgotten ones. Choose “All” to see them.";
  return null;
}
