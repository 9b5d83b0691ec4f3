// Asking as a chatbot would: the context that it gets, why each line is there, and how the results ranked.

import { ask, get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { isSame, ownerOf, searchFields, visibly } from "../lib/owners.js";
import { currentRoute, refine } from "../lib/route.js";
import { boundOwners } from "../lib/session.js";
import { checkbox, field, form } from "../parts/controls.js";
import { scopesOf } from "../parts/filters.js";
import { empty, filtered, rows } from "../parts/loading.js";
import { lineRow, resultRow } from "../parts/result.js";
import { badge, card, heading, stored } from "../parts/text.js";

const MOST_SPACES = 50;
const VERDICTS = {
  clear: ["Clear", "good", "The results answer the question."],
  ambiguous: ["Ambiguous", "warn"],
  none: ["No answer", "quiet", "Nothing answers it well. These come closest."],
};

export function queryView({ question, day, signal }) {
  const asked = { name: "question", type: "search", value: question, required: true, autocomplete: "off", dir: "auto" };
  const fields = [
    field("Question", h("input", asked)),
    field(
      "As of (optional)",
      h("input", { name: "day", type: "date", value: day, min: "1000-01-01", max: "9998-12-30" }),
    ),
  ];
  return [
    heading("Try a query", "See what your chatbot would be given, and why. Trying strengthens nothing."),
    h("div.asking", form(fields, { text: "Ask", submit: refine })),
    h(
      "div.reach",
      filtered(signal, (route) => () => reach(route)),
    ),
    filtered(signal, (route) => () => answer(route)),
  ];
}

/** The spaces and scopes that the query may also see. */
async function reach({ owner, spaces, scopes }) {
  const searched = [owner, ...spaces.map((name) => ({ kind: "space", name }))];
  // A space that the key may not read must stay on show, so that it can be unticked. The answer names the fault.
  const [others, ...known] = await Promise.all([
    otherSpaces(owner),
    ...searched.map((each) => scopesOf(each).catch(() => [])),
  ]);
  return [
    ticks("Include spaces", "spaces", [...others, ...spaces]),
    ticks("Include scopes", "scopes", [...known.flat(), ...scopes]),
  ];
}

async function otherSpaces(owner) {
  const listed = async () => (await get("owners", { kind: "space", limit: MOST_SPACES })).items.map(ownerOf);
  const owners = boundOwners().length ? boundOwners() : await listed();
  return owners.filter((each) => each.kind === "space" && !isSame(each, owner)).map((each) => each.name);
}

function ticks(legend, list, names) {
  const tick = (name) => {
    const onchange = ({ target }) => {
      const others = currentRoute()[list].filter((each) => each !== name);
      refine({ [list]: target.checked ? [...others, name] : others });
    };
    const attributes = { checked: currentRoute()[list].includes(name), "data-focus": `${list}-${name}`, onchange };
    return checkbox(stored(visibly(name)), attributes);
  };
  return names.length > 0 && h("fieldset.ticks", h("legend", legend), [...new Set(names)].sort().map(tick));
}

async function answer({ owner, question, day, spaces, scopes }) {
  if (!question) return empty("query", "Ask what a user might say", "Such as “Where do I live?” or “Plan my dinner.”");
  const endOfDay = new Date(`${day}T23:59:59`);
  if (day && Number.isNaN(endOfDay.getTime())) throw new Error("The day in the address is no date. Choose one above.");
  const as_of = day ? endOfDay : undefined;
  const query = { ...searchFields(owner, spaces), scopes, text: question, as_of, touch: false, explain: true };
  const [context, found] = await Promise.all([ask("context", query), ask("queries", query)]);
  return [contextCard(context), ranking(query, found)];
}

function contextCard({ text, tokens, items, omitted_pins: omitted }) {
  const title = "What your chatbot would be given";
  if (!text) return card(title, h("p.hint", "Nothing: no record is relevant, and no memory is pinned."));
  const cut = omitted > 0 && ` ${count(omitted, "pinned memory has", "pinned memories have")} too little room.`;
  return [
    card(title, h("pre", stored(text)), h("p.hint", `At most ${count(tokens, "token")}.`, cut)),
    h("h2.between", "Why each line is there"),
    h("div.lines", rows(items.map(lineRow))),
  ];
}

function ranking(query, found) {
  const [name, tone, meaning] = VERDICTS[found.verdict];
  if (!found.results.length)
    return h("p.hint.between", `Nothing was found${query.as_of ? " that held on that day" : ""}.`);
  return [
    h("h2.between", "How the results ranked"),
    h("p.verdict", badge(name, tone), " ", stored(found.ambiguity?.message ?? meaning)),
    h("div.results", rows(found.results.map((result) => resultRow(result, query, found)))),
  ];
}
