// An entity in the middle, its neighbours around it, and their neighbours behind them.

import { h, svg } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { addressWith } from "../lib/route.js";
import { stored } from "./text.js";

const NARROW = matchMedia("(width < 46rem)");

const MOODS = { "wish:": "a wish", "no longer": "past", not: "denied", future: "planned" };
const TYPE = new RegExp(`^((?:(?:${Object.keys(MOODS).join("|")}) )*)(.*)`, "s");

/** "no longer employer" becomes "employer (past)", which reads the same for a noun as for a verb. */
export function relationWords({ type }) {
  const [, start, name] = type.match(TYPE);
  const moods = Object.keys(MOODS).filter((mood) => start.includes(`${mood} `));
  return name.replaceAll("_", " ") + (moods.length ? ` (${moods.map((mood) => MOODS[mood]).join(", ")})` : "");
}

export function graphPicture(centre) {
  const branches = NARROW.matches ? branchesOf(centre, 6, 0) : branchesOf(centre, 10, 2);
  const places = layOut(centre, branches);
  const drawn = centre.relations.filter((each) => places.has(each.subject_id) && places.has(each.object_id));
  const pairs = Map.groupBy(drawn, (each) => [each.subject_id, each.object_id].sort().join());
  const edges = [...pairs.values()].map((relations) => edgeOf(relations, places));
  const leftOut = centre.neighbours.length + 1 - places.size;
  return [
    h(
      "div.graph",
      { role: "group", "aria-label": "Picture of the graph" },
      svg("svg", { "aria-hidden": "true" }, edges.map(line)),
      edges.map(caption),
      [...places.values()].map((place) => node(place, place.entity === centre)),
    ),
    h(
      "p.hint",
      "Choose a name to put it in the middle. Dashed lines have ended.",
      edges.some((edge) => edge.disputed) && " A question mark means that a relation is disputed.",
      leftOut > 0 && ` Left out: ${count(leftOut, "neighbour")}.`,
    ),
  ];
}

const isNamed = (entity) => entity.type !== "thing";

/** The most mentioned neighbours, people and places before things, each with the entities that are drawn behind it. */
function branchesOf(centre, most, mostBehind) {
  const waiting = new Map(centre.neighbours.map((each) => [each.id, each]));
  const take = (from, distance, limit) => {
    const touching = centre.relations
      .map((each) => [each.subject_id, each.object_id])
      .filter((ids) => ids.includes(from.id));
    const found = [...new Set(touching.flat())]
      .map((id) => waiting.get(id))
      .filter((each) => each?.distance === distance);
    found.sort((first, second) => isNamed(second) - isNamed(first) || second.mentions - first.mentions);
    return found.slice(0, limit).filter((each) => waiting.delete(each.id));
  };
  return take(centre, 1, most).map((entity) => ({ entity, behind: take(entity, 2, mostBehind) }));
}

/** Places are in percent of the picture. */
function layOut(centre, branches) {
  const places = new Map();
  const put = (entity, radius, turn) => {
    const angle = 2 * Math.PI * turn;
    places.set(entity.id, { entity, x: 50 + radius * 0.88 * Math.cos(angle), y: 50 + radius * Math.sin(angle) });
  };
  put(centre, 0, 0);
  // Each entity on the rim gets an equal share of it, so that no two branches meet.
  const widthOf = ({ behind }) => Math.max(behind.length, 1);
  const share = 1 / branches.reduce((sum, branch) => sum + widthOf(branch), 0);
  let taken = 0;
  for (const branch of branches) {
    const { entity, behind } = branch;
    const turn = (taken + widthOf(branch) / 2) * share - 0.2;
    put(entity, behind.length ? 25 : 43, turn);
    behind.forEach((each, rank) => put(each, 47, turn + (rank - (behind.length - 1) / 2) * Math.min(share, 0.1)));
    taken += widthOf(branch);
  }
  return places;
}

function edgeOf(relations, places) {
  const current = relations.filter((each) => each.current);
  const kinds = [...new Set((current.length ? current : relations).map(relationWords))];
  // A line has room for one. The list below the picture has them all.
  const [shortest, ...others] = kinds.sort((first, second) => first.length - second.length);
  const [from, to] = [relations[0].subject_id, relations[0].object_id].map((id) => places.get(id));
  const disputed = current.some((each) => each.disputed);
  const words = `${shortest}${others.length ? ` +${others.length}` : ""}${disputed ? "?" : ""}`;
  return { from, to, ended: !current.length, disputed, words };
}

const line = ({ from, to, ended }) =>
  svg("line", { x1: `${from.x}%`, y1: `${from.y}%`, x2: `${to.x}%`, y2: `${to.y}%`, "data-ended": ended });

/** The list of relations says the same to a screen reader. */
const caption = ({ from, to, words, disputed }) =>
  h(
    "span.relation",
    { "aria-hidden": "true", "data-disputed": disputed, vars: { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 } },
    stored(words),
  );

function node({ entity, x, y }, isCentre) {
  const attributes = { title: `${entity.name} (${entity.type})`, "data-type": entity.type, vars: { x, y } };
  if (isCentre) return h("strong.node", attributes, stored(entity.name));
  return h("a.node", { href: addressWith({ entity: entity.id, memory: null }), ...attributes }, stored(entity.name));
}
