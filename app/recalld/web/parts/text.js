// Small pieces of reading matter.

import { h } from "../lib/dom.js";
import { day, decimal, label, moment } from "../lib/format.js";

/** Stored text: it keeps its line breaks, and its direction does not spill into what is around it. */
export const stored = (...content) => h("bdi.stored", content);

export const quote = (text) => h("blockquote.quote", stored(text));

export const time = (when, format = day) => h("time", { datetime: when, title: moment(when) }, format(when));

export const badge = (text, tone, hint) => h("span.badge", { "data-tone": tone, title: hint }, text);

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
  return h("header.heading", h("div", h("h1", { tabindex: -1 }, title), h("p", lead)), actions);
}
