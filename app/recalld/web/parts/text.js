// Small pieces of reading matter.

import { h } from "../lib/dom.js";
import { day, decimal, excerpt, label, moment } from "../lib/format.js";
import { isSame, ownerWords, visibly } from "../lib/owners.js";
import { currentRoute } from "../lib/route.js";

const AROUND_MATCH = 160;

/** Stored text: it keeps its line breaks, and its direction does not spill into what is around it. */
export const stored = (...content) => h("bdi.stored", content);

/** The text with these spans marked. The service counts code points, where a string counts UTF-16 units. */
export function marked(text, spans) {
  const points = spans.length ? Array.from(text) : [text];
  let at = 0;
  const upTo = (end) => points.slice(at, (at = Math.max(at, end))).join("");
  const parts = spans
    .toSorted(([first], [second]) => first - second)
    .map(([start, end]) => [upTo(start), end > at && h("mark", upTo(end))]);
  return stored(parts, upTo(points.length));
}

/** The marked span with a little of the text on each side. Without a span, or if that is all of it, the start. */
export function aroundMatch(text, span) {
  const [points, [start, end]] = [Array.from(text), span ?? [0, Infinity]];
  if (end - start >= points.length) return stored(excerpt(text));
  const part = (from, to) => points.slice(from, to).join("");
  const before = start > AROUND_MATCH ? `…${part(start - AROUND_MATCH, start)}` : part(0, start);
  return stored(before, h("mark", excerpt(part(start, end))), excerpt(part(end), AROUND_MATCH));
}

export const quote = (text) => h("blockquote.quote", stored(text));

export const time = (when, format = day) => h("time", { datetime: when, title: moment(when) }, format(when));

export const badge = (text, tone, hint) => h("span.badge", { "data-tone": tone, title: hint }, text);

export const scopeBadge = ({ scope }) =>
  scope && badge(["Scope ", stored(visibly(scope))], "info", "Only queries that name this scope see it.");

/** Names the owner of a record that is shown on another owner's page. */
export const ownerBadge = (owner) => !isSame(owner, currentRoute().owner) && badge(stored(ownerWords(owner)), "info");

/** Without amounts, it shows only that work is under way. */
export const progress = (text, amounts) =>
  h("label.hint", h("progress", { value: amounts?.done, max: amounts?.total }), " ", text);

/** A quiet line of facts about a record. */
export const facts = (...parts) =>
  h(
    "div.facts",
    parts.flat(2).map((part) => (typeof part === "string" ? h("span", stored(part)) : part)),
  );

export const speaker = (event) => event.name ?? label(event.role);

export function meter(name, share) {
  const bar = h("span.bar", { vars: { share: Math.min(Math.max(share, 0), 1) } });
  return h("span.meter", { title: name }, h("span.unseen", `${name} `), bar, decimal(share));
}

/** Pairs without a value are left out. */
export function definitions(pairs) {
  const given = pairs.filter(([, value]) => value);
  return h(
    "dl.definitions",
    given.map(([name, value]) => h("div", h("dt", stored(name)), h("dd", stored(value)))),
  );
}

export const section = (title, ...content) => h("section.section", h("h3", title), content);

export const card = (title, ...content) => h("section.card", h("h2", title), content);

export function heading(title, lead, ...actions) {
  return h("header.heading", h("h1", { tabindex: -1 }, title), h("p", lead), actions);
}
