// Browsing the graph, one entity and its surroundings at a time.

import { find, get, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, day, label } from "../lib/format.js";
import { addressOf, addressWith } from "../lib/route.js";
import { chatLink } from "../chat/links.js";
import { memoryLink } from "../memory/row.js";
import { filterFields, scopeFilter, searchBox, toolbar } from "../parts/filters.js";
import { graphPicture, relationWords } from "../parts/graph-picture.js";
import { empty, filtered, paged, rows } from "../parts/loading.js";
import { badge, facts, heading, scopeBadge, speaker, stored, time } from "../parts/text.js";

const THE_USER = "Me";
const MOST_RELATIONS = 100;
const MOST_CONSIDERED = 200;

export function graphView({ owner, signal }) {
  return [
    heading("Graph", "Who and what is mentioned, and how they are related."),
    toolbar(searchBox("Find a person, place or thing"), scopeFilter(owner, signal)),
    filtered(signal, (route) => (route.search ? entitiesNamed(route) : surroundings(route))),
  ];
}

function entitiesNamed(route) {
  const row = ({ id, name, type, mentions }) => {
    const link = h("a.title", { href: addressWith({ entity: id, search: null, memory: null }) }, stored(name));
    return h("div.row.opens.centred", h("div.body", link), facts(label(type), count(mentions, "mention")));
  };
  const whenEmpty = () => empty("search", "Nothing has such a name", "Names and aliases are searched.");
  return paged("entities", { ...filterFields(route), search: route.search }, { row, whenEmpty });
}

function surroundings(route) {
  const { owner, scope, unscoped } = route;
  const mentions = new Map();
  const mentionsOf = (id) => {
    const parts = { row: (mention) => mentionRow(owner, mention), whenEmpty: () => null };
    if (!mentions.has(id)) mentions.set(id, paged(path`entities/${id}/mentions`, { scope, unscoped }, parts));
    return mentions.get(id)();
  };
  return async () => {
    const { id, unread } = route.entity ? { id: route.entity } : await startingPoint(route);
    const backlog = unread > 0 && h("p.hint.above", `The graph has yet to read ${count(unread, "record")}.`);
    if (!id)
      return [backlog, empty("graph", "The graph is empty", "It grows from facts such as “My sister is called Maya.”")];
    const entity = await find(path`entities/${id}`, { depth: 2, limit: MOST_RELATIONS, scope, unscoped });
    if (!entity) return empty("graph", "No such entity", "Its records may have been erased, or be in another scope.");
    return [backlog, entityCard(entity), relationList(entity), h("h2.between", "Mentions"), await mentionsOf(id)];
  };
}

/** The user, or else the most mentioned of the first entities. */
async function startingPoint(route) {
  const list = (filter) => get("entities", { ...filterFields(route), limit: MOST_CONSIDERED, ...filter });
  const people = await list({ search: THE_USER, type: "person" });
  const user = people.items.find((each) => each.name === THE_USER);
  const start = user ?? (await list()).items.sort((first, second) => second.mentions - first.mentions)[0];
  return { id: start?.id, unread: people.unread };
}

function entityCard(entity) {
  const about = facts(label(entity.type), entity.aliases.length > 0 && `Also ${entity.aliases.join(", ")}`);
  return h("section.card", h("div.caption", h("h2", stored(entity.name)), about), graphPicture(entity));
}

function relationList(entity) {
  const { relations, neighbours } = entity;
  const names = new Map([entity, ...neighbours].map((each) => [each.id, each.name]));
  return (
    relations.length > 0 && [
      h("h2.between", "Relations"),
      h("div.relations", rows(relations.map((each) => relationRow(each, names)))),
      relations.length === MOST_RELATIONS &&
        h("p.hint.between", `Only the nearest and latest ${MOST_RELATIONS} are listed.`),
    ]
  );
}

/** The memory's own sentence leads, as a relation's type is only a keyword from it. */
function relationRow(relation, names) {
  const triple = [names.get(relation.subject_id), relationWords(relation), names.get(relation.object_id)].join(" → ");
  const until = relation.valid_until ? ` until ${day(relation.valid_until)}` : "";
  const isAhead = Date.parse(relation.valid_from) > Date.now();
  const about = facts(
    !relation.current && badge(isAhead ? "Not yet" : "Ended", "quiet"),
    relation.disputed && badge("Disputed", "warn"),
    triple,
    `From ${day(relation.valid_from)}${until}`,
  );
  return h("div.row.opens", h("div.body", memoryLink(relation.source_ids.at(-1), relation.text), about));
}

function mentionRow(owner, mention) {
  const { id, kind, text } = mention;
  const source = {
    event: () => [speaker(mention), chatLink(owner, mention)],
    memory: () => mention.name,
    passage: () =>
      h(
        "a.link",
        { href: addressOf({ view: "documents", owner, search: mention.document }) },
        stored(mention.document),
      ),
  }[kind]();
  const about = facts(badge(label(kind), "plain"), scopeBadge(mention), source, time(mention.occurred_at));
  return h("div.row", h("div.body", kind === "memory" ? memoryLink(id, text) : h("p", stored(text)), about));
}
