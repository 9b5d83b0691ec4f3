// A record that a query found: what it is, why it ranked, and the feedback on it.

import { ask, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { excerpt, label } from "../lib/format.js";
import { ownerOf } from "../lib/owners.js";
import { mayWrite } from "../lib/session.js";
import { chatLink } from "../chat/links.js";
import { correctRecord } from "../memory/forms.js";
import { memoryLink } from "../memory/row.js";
import { button } from "./controls.js";
import { notify } from "./notices.js";
import { lineReason, signals } from "./reasons.js";
import { aroundMatch, badge, facts, meter, ownerBadge, scopeBadge, speaker, stored, time } from "./text.js";

/** A line of the context. */
export function lineRow(item) {
  const text = item.kind === "memory" ? memoryLink(item.id, item.text) : h("p", stored(excerpt(item.text)));
  return h("div.row", h("div.body", text, h("p.reason", lineReason(item)), about(item)));
}

/** `query` is the request, and `answer` the reply that holds the result. */
export function resultRow(result, query, answer) {
  const text =
    result.kind === "memory" ? memoryLink(result.id, result.text) : h("p", aroundMatch(result.text, result.span));
  const reasons = h(
    "details",
    { open: result === answer.results[0] },
    h("summary", { "data-focus": `why-${result.id}` }, "Why it ranked here"),
    signals(result),
    mayWrite(ownerOf(result)) && teaching(result, query, answer),
  );
  return h("div.row", h("div.body", h("div.caption", text, meter("Score", result.score)), about(result), reasons));
}

function about(result) {
  const { kind, status, document } = result;
  return facts(
    badge(label(kind), "plain"),
    status && status !== "active" && badge(status === "superseded" ? "No longer holds" : label(status), "quiet"),
    result.outdated && badge("Outdated", "warn", "It states a fact that was replaced, corrected or forgotten."),
    result.disputed_with.length > 0 && badge("Disputed", "warn"),
    ownerBadge(ownerOf(result)),
    scopeBadge(result),
    kind === "event" && [speaker(result), chatLink(ownerOf(result), result)],
    document && [document.name, document.heading, document.page && `Page ${document.page}`, document.location],
    time(result.occurred_at),
  );
}

function teaching(result, query, answer) {
  const teach = (signal) => async () => {
    await post("feedback", { id: result.id, signal, query_id: answer.id });
    const again = await ask("queries", query).catch(() => null);
    notify(ownerOf(result), again ? lesson(result, signal, answer, again) : "Noted.");
  };
  const correct = () => correctRecord(result, answer.id);
  return h(
    "div.actions",
    button("Right answer", teach(1), { icon: "check", focus: `right-${result.id}` }),
    button("Wrong answer", teach(0), { icon: "close", focus: `wrong-${result.id}` }),
    button("Give the right fact", correct, { icon: "correct", focus: `correct-${result.id}` }),
  );
}

/** Says what the feedback did, which only asking again can show. */
function lesson(result, signal, before, after) {
  const [from, to] = [before, after].map(({ results }) => results.findIndex((each) => each.id === result.id) + 1);
  const taught = after.results[to - 1]?.explain.lesson ?? 0;
  const learned = (consequence) => `Learned for this question: ${consequence}.`;
  if (!to) return signal ? "Noted, but it is no longer among the results." : learned("it has left the results");
  if (signal ? to < from : to > from) return learned(`it moved from place ${from} to place ${to}`);
  if (signal && taught > 0 && to === 1) return learned("it stays first");
  if (!signal && taught < 0 && !result.outdated) return learned("it no longer counts as an answer");
  return `Noted, but it stays in place ${to}.${signal && result.outdated ? " What holds now comes first." : ""}`;
}
