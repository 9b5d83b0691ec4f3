// All about one memory: what it says, where it came from, and how it changed.

import { find, findAll, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, decimal, excerpt, moment } from "../lib/format.js";
import { ownerOf } from "../lib/owners.js";
import { mayWrite } from "../lib/session.js";
import { chatLink } from "../chat/links.js";
import { empty } from "../parts/loading.js";
import { badge, definitions, facts, ownerBadge, quote, section, speaker, stored, time } from "../parts/text.js";
import { memoryActions } from "./actions.js";
import { keepAllButton, winnerButton } from "./disputes.js";
import { changeList } from "./history.js";
import { memoryBadges, memoryLink } from "./row.js";
import { timeline } from "./timeline.js";

const MOST_SOURCES = 10;
const MOST_RELATED = 20;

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
    facts(
      ownerBadge(ownerOf(memory)),
      memoryBadges(memory),
      !writable && badge("Read-only", "quiet"),
      memory.namespace,
      time(memory.occurred_at),
    ),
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
  const shown = [memory, ...rivals];
  const choices = h("div.actions", winnerButton(memory, shown), keepAllButton(shown));
  return h("div.note", { "data-tone": "warn" }, h("h3", "Disputed with"), links(rivals), writable && choices);
}

function sourceList(memory, events) {
  if (!events.length) return h("p.hint", "No stored message is its source.");
  const others = memory.source_ids.length - events.length;
  return [
    events.map((event) =>
      h(
        "div.said",
        quote(excerpt(event.text, 2000)),
        facts(speaker(event), time(event.occurred_at, moment), chatLink(ownerOf(event), event)),
      ),
    ),
    others > 0 && h("p.hint", `And ${count(others, "more message")}.`),
  ];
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
