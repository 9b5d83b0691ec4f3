// Asking as a chatbot would, and seeing why each result ranked.

import { ask } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { searchFields } from "../lib/owners.js";
import { field, form } from "../parts/controls.js";
import { empty, live, rows } from "../parts/loading.js";
import { resultRow } from "../parts/result.js";
import { badge, card, heading, stored } from "../parts/text.js";

const VERDICTS = {
  clear: ["Clear", "good", "The results answer the question."],
  ambiguous: ["Ambiguous", "warn"],
  none: ["No answer", "quiet", "Nothing answers it well. These come closest."],
};

export function queryView({ owner, signal }) {
  const outcome = h(
    "div",
    empty("query", "Ask what a user might say", "Such as “Where do I live?” or “Plan my dinner.”"),
  );
  let asking = new AbortController();
  const submit = ({ text, day }) => {
    asking.abort();
    asking = new AbortController();
    const request = {
      ...searchFields(owner),
      text,
      touch: false,
      as_of: day ? new Date(`${day}T23:59:59`) : undefined,
    };
    fill(
      outcome,
      live(AbortSignal.any([signal, asking.signal]), () => answer(request)),
    );
  };
  const fields = [
    field("Question", h("input", { name: "text", type: "search", required: true, autocomplete: "off", dir: "auto" })),
    field("As of (optional)", h("input", { name: "day", type: "date", max: "9998-12-30" })),
  ];
  return [
    heading("Try a query", "See what your chatbot would be given, and why. Trying strengthens nothing."),
    h("div.asking", form(fields, { text: "Ask", submit })),
    outcome,
  ];
}

async function answer(request) {
  const [found, context] = await Promise.all([ask("queries", { ...request, explain: true }), ask("context", request)]);
  if (!found.results.length) return empty("search", "Nothing was found", "Nothing that is stored held at that time.");
  const [name, tone, meaning] = VERDICTS[found.verdict];
  const block = context.text ? h("pre", stored(context.text)) : h("p.hint", "Empty: nothing is relevant or pinned.");
  return [
    h("p.verdict", badge(name, tone), " ", stored(found.ambiguity?.message ?? meaning)),
    rows(found.results.map((result, place) => resultRow(result, found.id, place === 0))),
    card(`Context for the prompt · ${count(context.tokens, "token")}`, block),
  ];
}
