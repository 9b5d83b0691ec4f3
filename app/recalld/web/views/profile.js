// The current facts as keys and values, with a summary and the counts.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, label, number } from "../lib/format.js";
import { ownerFields } from "../lib/owners.js";
import { memoryLink } from "../memory/row.js";
import { scopeFilter, toolbar } from "../parts/filters.js";
import { empty, filtered, live } from "../parts/loading.js";
import { card, definitions, heading, scopeBadge, stored } from "../parts/text.js";

export function profileView({ owner, signal }) {
  return [
    heading("Profile", "What holds now, at a glance."),
    live(signal, () => counts(owner)),
    toolbar(scopeFilter(owner, signal, { "Without a scope": null })),
    filtered(signal, (route) => () => currentFacts(route)),
  ];
}

async function counts(owner) {
  const { kinds, statuses, queries, jobs } = await get("stats", ownerFields(owner));
  const amounts = {
    Memories: statuses.candidate.count + statuses.active.count + statuses.dormant.count,
    Messages: kinds.event?.count,
    Passages: kinds.passage?.count,
    Queries: queries,
  };
  return [
    h("div.counts", definitions(Object.entries(amounts).map(([name, amount]) => [name, number(amount ?? 0)]))),
    jobs.pending > 0 && h("p.hint.above", `Still to be read in the background: ${count(jobs.pending, "job")}.`),
    jobs.failed > 0 &&
      h("p.failure", `${count(jobs.failed, "background job")} failed. The service’s log has the cause.`),
  ];
}

async function currentFacts({ owner, scope }) {
  const fields = { ...ownerFields(owner), scopes: scope };
  const [profile, summary] = await Promise.all([get("profile", fields), get("summaries", { ...fields, level: "l0" })]);
  if (!profile.items.length) return empty("profile", "No profile yet", "It is built from the memories that hold now.");
  const values = (items) =>
    h(
      "ul.links",
      items.map((item) => h("li", memoryLink(item.id, item.value), " ", scopeBadge(item))),
    );
  const pairs = [...Map.groupBy(profile.items, (item) => item.key)].map(([key, items]) => [label(key), values(items)]);
  return [
    summary.text !== "" && card("In short", h("p", stored(summary.text))),
    card(
      "Facts",
      definitions(pairs),
      profile.truncated && h("p.hint", "Weaker facts are left out. Memories lists them all."),
    ),
  ];
}
