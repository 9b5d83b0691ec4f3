// One result of a query, with what each signal gave.

import { post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { decimal, excerpt, label } from "../lib/format.js";
import { ownerOf } from "../lib/owners.js";
import { mayWrite } from "../lib/session.js";
import { correctRecord } from "../memory/forms.js";
import { memoryLink } from "../memory/row.js";
import { button } from "./controls.js";
import { notify } from "./notices.js";
import { badge, facts, meter, speaker, stored, time } from "./text.js";

const AROUND_MATCH = 160;
const NEGLIGIBLE = 0.005;

export function resultRow(result, queryId, explained) {
  const about = facts(
    badge(label(result.kind), "plain"),
    result.outdated && badge("Outdated", "warn"),
    result.kind === "event" && speaker(result),
    result.document && [result.document.name, result.document.heading],
    time(result.occurred_at),
  );
  const text = result.kind === "memory" ? memoryLink(result.id, result.text) : h("p", marked(result));
  const reasons = h(
    "details",
    { open: explained },
    h("summary", "Why it ranked here"),
    signals(result),
    teaching(result, queryId),
  );
  return h("div.row", h("div.body", h("div.caption", text, meter("Score", result.score)), about, reasons));
}

function marked({ text, span: [start, end] }) {
  // The service counts code points, where a string counts UTF-16 units.
  const points = Array.from(text);
  const part = (from, to) => points.slice(from, to).join("");
  if (end - start >= points.length) return stored(excerpt(text));
  const before = start > AROUND_MATCH ? `…${part(start - AROUND_MATCH, start)}` : part(0, start);
  return stored(before, h("mark", excerpt(part(start, end))), excerpt(part(end), AROUND_MATCH));
}

function signals({ explain, relevance, score }) {
  const given = Object.entries(explain ?? {}).filter(([, value]) => Math.abs(value) >= NEGLIGIBLE);
  const largest = Math.max(...given.map(([, value]) => Math.abs(value)));
  const row = ([name, value]) =>
    h(
      "li",
      { "data-against": value < 0, vars: { share: Math.abs(value) / largest } },
      h("span", label(name)),
      h("span.swing"),
      h("span", `${value < 0 ? "−" : "+"}${decimal(Math.abs(value))}`),
    );
  return [
    h("ul.signals", given.sort(([, first], [, second]) => second - first).map(row)),
    h(
      "p.hint",
      `Relevance ${decimal(relevance)}; score ${decimal(score)}, with what was learned and what is outdated.`,
    ),
  ];
}

function teaching(result, queryId) {
  if (!mayWrite(ownerOf(result))) return null;
  const teach = (signal) => () =>
    post("feedback", { id: result.id, signal, query_id: queryId }).then(() => notify("Learned for this question."));
  return h(
    "div.actions",
    button("Right answer", teach(1), { icon: "check", focus: `right-${result.id}` }),
    button("Wrong", teach(0), { icon: "close", focus: `wrong-${result.id}` }),
    button("Correct", () => correctRecord(result, queryId), { icon: "correct", focus: `correct-${result.id}` }),
  );
}
