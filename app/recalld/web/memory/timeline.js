// One time axis: when each value of a fact held, and below them how this memory's strength decays.

import { h, svg } from "../lib/dom.js";
import { day, decimal, excerpt, number } from "../lib/format.js";
import { stored } from "../parts/text.js";
import { holds, memoryLink } from "./row.js";

const DAY = 86_400_000;
const MOST_PERIODS = 12;
const STEPS = 48;

export function timeline(memory, { periods, half_life_days: halfLife }) {
  const shown = periodsAround(memory, periods);
  const axis = axisOver([...shown.map((period) => period.valid_from), memory.last_accessed_at], halfLife);
  const today = h("span.today");
  const ends = h("div.ends", { "aria-hidden": "true" }, h("span", day(axis.start)), h("span", day(axis.end)));
  return h(
    "figure.timeline",
    { vars: { now: axis.share(axis.now) } },
    h(
      "ol.periods",
      shown.map((period) => periodRow(period, memory, axis)),
    ),
    h("div.plot", today, curve(memory, halfLife, axis)),
    ends,
    h("figcaption.hint", caption(memory, halfLife)),
  );
}

function periodsAround(memory, periods) {
  const own = periods.findLastIndex((period) => period.memory_id === memory.id);
  const end = Math.max(own + 2, MOST_PERIODS);
  return periods.slice(0, end).slice(-MOST_PERIODS);
}

function axisOver(times, halfLife) {
  const now = Date.now();
  const instants = [now, ...times.map(Date.parse)];
  const [first, last] = [Math.min(...instants), Math.max(...instants)];
  const end = last + Math.max((last - first) * 0.45, Math.min(halfLife ?? 60, 365) * 2 * DAY);
  const start = first - (end - first) * 0.02;
  return { now, start, end, share: (time) => Math.min((time - start) / (end - start), 1) };
}

function periodRow(period, memory, axis) {
  const own = period.memory_id === memory.id;
  const [from, until] = [period.valid_from, period.valid_until];
  const vars = { from: axis.share(Date.parse(from)), until: until ? axis.share(Date.parse(until)) : 1 };
  const text = own ? stored(excerpt(period.text)) : memoryLink(period.memory_id, period.text);
  const dates = h("span.dates", until ? `${day(from)} – ${day(until)}` : `since ${day(from)}`);
  return h("li", { "data-own": own }, h("div.caption", text, dates), h("div.track", h("span", { vars })));
}

/** Earlier accesses are not kept, so the curve starts at the last one. */
function curve(memory, halfLife, axis) {
  const accessed = Date.parse(memory.last_accessed_at);
  const top = Math.max(memory.weight, 0.5) * 1.15;
  const strengthAt = (time) => memory.weight * (halfLife ? 0.5 ** (Math.max(time - accessed, 0) / DAY / halfLife) : 1);
  const point = (time) => [axis.share(time) * 100, (1 - strengthAt(time) / top) * 100];
  const line = (from, to) => Array.from({ length: STEPS + 1 }, (_, step) => point(from + ((to - from) * step) / STEPS));
  const past = line(Math.min(accessed, axis.now), axis.now);
  const [x, y] = point(axis.now);
  return [
    svg(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": "Decay curve" },
      svg("polygon.area", { points: [[past[0][0], 100], ...past, [x, 100]].join(" ") }),
      svg("polyline.past", { points: past.join(" ") }),
      holds(memory) && svg("polyline.ahead", { points: line(axis.now, axis.end).join(" ") }),
    ),
    h("span.mark", { vars: { y: y / 100 }, "aria-hidden": "true" }, h("span", `${decimal(memory.strength)} today`)),
  ];
}

function caption(memory, halfLife) {
  const strength = `Strength ${decimal(memory.strength)}.`;
  if (!halfLife) return `${strength} This memory does not fade.`;
  return `${strength} It halves every ${number(halfLife)} days since its last access, on ${day(memory.last_accessed_at)}.`;
}
