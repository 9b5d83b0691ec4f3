// Browsing the graph, one entity and its surroundings at a time.

import { find, get, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, day, label } from "../lib/format.js";
import { ownerFields } from "../lib/owners.js";
import { addressWith } from "../lib/route.js";
import { memoryLink } from "../memory/row.js";
import { searchBox } from "../parts/controls.js";
import { graphPicture, relationWords } from "../parts/graph-picture.js";
import { empty, live, paged, rows } from "../parts/loading.js";
import { badge, facts, heading, stored, time } from "../parts/text.js";

const THE_USER = "Me";
const MOST_LISTED = 50;
const MOST_CONSIDERED = 200;

export function graphView({ owner, entity, signal }) {
  const around = () => surroundings(owner, entity);
  let load = around;
  const content = live(signal, () => load());
  const search = searchBox("Find a person, place or thing", (text) => {
    load = text ? entitiesNamed(owner, text) : around;
    content.reload();
  });
  // A link to the entity that is open already does not change the address.
  content.addEventListener("click", (event) => {
    if (load === around || event.target.closest("a")?.hash !== location.hash) return;
    load = around;
    content.reload();
  });
  return [heading("Graph", "Who and what is mentioned, and how they are related."), h("div.toolbar", search), content];
}

function entitiesNamed(owner, search) {
  const row = ({ id, name, type, mentions }) => {
    const link = h("a.title", { href: addressWith({ entity: id, memory: null }) }, stored(name));
    return h("div.row.opens.centred", h("div.body", link), facts(label(type), count(mentions, "mention")));
  };
  const whenEmpty = () => empty("search", "Nothing has such a name", "Names and aliases are searched.");
  return paged("entities", { ...ownerFields(owner), search }, { row, whenEmpty });
}

async function surroundings(owner, chosenId) {
  const { id, unread } = chosenId ? { id: chosenId } : await startingPoint(owner);
  const backlog = unread > 0 && h("p.hint.above", `The graph has yet to read ${count(unread, "record")}.`);
  if (!id)
    return [backlog, empty("graph", "The graph is empty", "It grows from facts such as “My sister is called Maya.”")];
  const entity = await find(path`entities/${id}`, { depth: 2, limit: MOST_LISTED });
  if (!entity) return empty("graph", "No such entity", "The records that mentioned it may have been erased.");
  const names = new Map([entity, ...entity.neighbours].map((each) => [each.id, each.name]));
  const about = facts(label(entity.type), entity.aliases.length > 0 && `Also ${entity.aliases.join(", ")}`);
  return [
    backlog,
    h("section.card", h("div.caption", h("h2", stored(entity.name)), about), graphPicture(entity)),
    entity.relations.length > 0 && [
      h("h2.between", "Relations"),
      rows(entity.relations.map((each) => relationRow(each, names))),
    ],
    entity.timeline.length > 0 && [h("h2.between", "Mentions"), rows(entity.timeline.toReversed().map(mentionRow))],
    entity.truncated && h("p.hint.between", `Only the nearest and latest ${MOST_LISTED} are listed.`),
  ];
}

/** The user, or else the most mentioned of the first entities. */
async function startingPoint(owner) {
  const list = (filter) => get("entities", { ...ownerFields(owner), limit: MOST_CONSIDERED, ...filter });
  const people = await list({ search: THE_USER, type: "person" });
  const user = people.items.find((each) => each.name === THE_USER);
  const start = user ?? (await list()).items.sort((first, second) => second.mentions - first.mentions)[0];
  return { id: start?.id, unread: people.unread };
}

function relationRow(relation, names) {
  const text = [names.get(relation.subject_id), relationWords(relation), names.get(relation.object_id)].join(" → ");
  const until = relation.valid_until ? ` until ${day(relation.valid_until)}` : "";
  const period = facts(!relation.current && badge("Ended", "quiet"), `From ${day(relation.valid_from)}${until}`);
  return h("div.row.opens", h("div.body", memoryLink(relation.source_ids.at(-1), text), period));
}

function mentionRow({ id, kind, text, occurred_at }) {
  const words = kind === "memory" ? memoryLink(id, text) : h("p", stored(text));
  return h("div.row", h("div.body", words, facts(badge(label(kind), "plain"), time(occurred_at))));
}
