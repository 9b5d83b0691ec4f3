// All about one memory: what it says, where it came from, and how it changed.

import { find, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, decimal, excerpt, label, moment } from "../lib/format.js";
import { ownerOf } from "../lib/owners.js";
import { mayWrite } from "../lib/session.js";
import { empty } from "../parts/loading.js";
import { definitions, facts, quote, section, speaker, stored, time } from "../parts/text.js";
import { memoryActions, settleButton } from "./actions.js";
import { findAll, memoryBadges, memoryLink } from "./row.js";
import { timeline } from "./timeline.js";

const MOST_SOURCES = 10;
const MOST_RELATED = 20;
const MOST_CHANGES = 100;

export async function memoryDetail(id) {
  const [memory, history] = await Promise.all([find(path`memories/${id}`), find(path`memories/${id}/history`)]);
  if (!memory || !history) return empty("memories", "No such memory", "It may have been erased.");
  const [sources, ...related] = await Promise.all([
    findAll("events", memory.source_ids.slice(0, MOST_SOURCES)),
    ...[memory.disputed_with, [memory.superseded_by].filter(Boolean), memory.links].map((ids) =>
      findAll("memories", ids.slice(0, MOST_RELATED)),
    ),
  ]);
  const [rivals, successors, linked] = related;
  const writable = mayWrite(ownerOf(memory));
  return [
    h("p.statement", stored(excerpt(memory.text))),
    excerpt(memory.text) !== memory.text && h("details", h("summary", "The whole text"), stored(memory.text)),
    facts(memoryBadges(memory), memory.namespace, time(memory.occurred_at)),
    writable && memoryActions(memory),
    rivals.length > 0 && disputeNote(memory, rivals, writable),
    successors.length > 0 && h("div.note", h("h3", "Replaced by"), links(successors)),
    section("Timeline", timeline(memory, history)),
    section("Source", sourceList(memory, sources)),
    section("History", changeList(memory, history.items)),
    linked.length > 0 && section("Linked memories", links(linked)),
    section("Details", details(memory)),
  ];
}

const links = (memories) =>
  h(
    "ul.links",
    memories.map((each) => h("li", memoryLink(each.id, each.text))),
  );

function disputeNote(memory, rivals, writable) {
  const keepAll = settleButton("All hold", memory, rivals, true);
  const choices = h("div.actions", settleButton("This one is right", memory, rivals), keepAll);
  return h("div.note", { "data-tone": "warn" }, h("h3", "Disputed with"), links(rivals), writable && choices);
}

function sourceList(memory, events) {
  if (!events.length) return h("p.hint", "It was stored directly, not captured from a message.");
  const others = memory.source_ids.length - events.length;
  return [
    events.map((event) =>
      h(
        "div.said",
        quote(excerpt(event.text, 2000)),
        facts(speaker(event), event.session_id, time(event.occurred_at, moment)),
      ),
    ),
    others > 0 && h("p.hint", `And ${count(others, "more message")}.`),
  ];
}

function changeList(memory, changes) {
  const earlier = changes.length - MOST_CHANGES;
  const newestFirst = changes.slice(-MOST_CHANGES).reverse();
  return [
    h(
      "ol.changes",
      newestFirst.map((change) => changeRow(memory, change)),
    ),
    earlier > 0 && h("p.hint", `And ${count(earlier, "earlier change")}.`),
  ];
}

function changeRow(memory, change) {
  const { text: before, ...others } = change.previous;
  const changed = Object.keys(others).map((name) => label(name).toLowerCase());
  return h(
    "li",
    { "data-own": change.memory_id === memory.id },
    h("div.caption", h("strong", label(change.action)), time(change.at)),
    (before || change.text !== memory.text) &&
      h("p", before && [h("del", stored(excerpt(before))), " "], stored(excerpt(change.text))),
    h(
      "p.hint",
      change.reason,
      changed.length > 0 && ` Changed: ${changed.join(", ")}.`,
      change.author && [" By ", stored(change.author), "."],
    ),
  );
}

function details(memory) {
  return definitions([
    ["Type", memory.type],
    ["Key", memory.key],
    ["Keywords", memory.keywords.join(", ")],
    ["Author", memory.author ?? memory.name],
    ["Weight", decimal(memory.weight)],
    ["Confidence", decimal(memory.confidence)],
    ["Stored", moment(memory.created_at)],
    ["Valid until", memory.valid_until && moment(memory.valid_until)],
    ["Expires", memory.expires_at && moment(memory.expires_at)],
    ["Metadata", Object.keys(memory.metadata).length > 0 && h("code", JSON.stringify(memory.metadata, null, 2))],
    ["Id", h("code", memory.id)],
  ]);
}
