// The dialogs that add, edit, correct and erase a memory.

import { patch, path, post, remove, write } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { excerpt } from "../lib/format.js";
import { ownerFields, ownerOf } from "../lib/owners.js";
import { currentRoute, go } from "../lib/route.js";
import { checkbox, field, typedName } from "../parts/controls.js";
import { confirmErasure, formDialog } from "../parts/dialogs.js";
import { notify } from "../parts/notices.js";
import { report, reportErasure } from "../parts/outcomes.js";
import { quote } from "../parts/text.js";
import { holds } from "./row.js";
import { requireUnchanged } from "./unchanged.js";

export function addMemory(owner) {
  const fields = [
    textField("Fact", "", "One fact that stands alone, such as “I am allergic to peanuts.”"),
    slotFields({ namespace: "profile", scope: currentRoute().scope }),
    checkbox("Pin it", { name: "pinned" }, "A pinned memory never fades and is part of every context."),
  ];
  const submit = async ({ pinned, ...typed }) => {
    const body = { ...ownerFields(owner), ...changed(typed, {}), pinned: pinned ? true : undefined };
    const { status, reply } = await write("POST", "memories", { body });
    await report(owner, outcome(status === 200 ? "This was remembered already" : "Stored", reply), reply);
    return () => go({ memory: reply.id });
  };
  formDialog({ title: "Add a memory", fields, text: "Add", submit });
}

export function editMemory(memory) {
  const fields = [
    textField("Fact", memory.text, "For better wording. If the fact is wrong or has changed, correct it instead."),
    slotFields(memory),
  ];
  const submit = async (typed) => {
    // Only what was changed is sent, so that it cannot undo a change made elsewhere meanwhile.
    const changes = changed(typed, memory);
    if (!Object.keys(changes).length) return notify(ownerOf(memory), "Nothing was changed.");
    await requireUnchanged(memory);
    const edited = await patch(path`memories/${memory.id}`, changes);
    await report(ownerOf(memory), outcome("Saved", edited), edited);
  };
  formDialog({ title: "Edit this memory", fields, text: "Save", submit });
}

/** `queryId` also teaches the question that brought the record up. */
export function correctRecord(record, queryId) {
  const hint = "It becomes a memory and takes the place of the wrong one, which stays in the history.";
  const submit = async ({ text }) => {
    if (record.kind === "memory") await requireUnchanged(record);
    const { correction } = await post("feedback", { id: record.id, correction: text, query_id: queryId });
    await report(ownerOf(record), "Corrected.", correction);
    return () => queryId || go({ memory: correction.id });
  };
  const fields = [quote(excerpt(record.text)), textField("The right fact", "", hint)];
  formDialog({ title: "What is right?", fields, text: "Correct", submit });
}

export function eraseMemory(memory) {
  const hint = "Otherwise those words are blanked, so that no query finds the fact again.";
  const erase = async ({ keep_sources }) => {
    await requireUnchanged(memory);
    const erased = await remove(path`memories/${memory.id}`, { keep_sources: Boolean(keep_sources) });
    const offerMatches = await reportErasure(ownerOf(memory), erased);
    return () => {
      go({ memory: null });
      offerMatches();
    };
  };
  confirmErasure({
    title: "Erase this memory?",
    quoted: quote(excerpt(memory.text)),
    consequence: "Its history goes with it, and whatever it replaced holds again.",
    fields: checkbox("Keep the words that stated it in messages", { name: "keep_sources" }, hint),
    erase,
  });
}

function outcome(done, memory) {
  if (!holds(memory))
    return `${done}, but ${memory.superseded_by ? "a later memory supersedes it" : "it no longer holds"}.`;
  return memory.disputed_with.length ? `${done}, but it is disputed.` : `${done}.`;
}

/** The typed values that differ from the memory's. A text area gives every line end as "\n". */
function changed(typed, memory) {
  const differs = ([name, value]) => value !== memory[name]?.replace(/\r\n?/g, "\n") && (value || memory[name]);
  const read = (name, value) =>
    name === "text" ? value : typedName(value, `The ${name}`, { optional: name !== "namespace" });
  return Object.fromEntries(
    Object.entries(typed)
      .filter(differs)
      .map(([name, value]) => [name, read(name, value)]),
  );
}

function textField(name, text, hint) {
  return field(
    name,
    h("textarea", { name: "text", rows: 3, dir: "auto", required: true, autofocus: true }, text),
    hint,
  );
}

function slotFields({ namespace, key, scope }) {
  return h(
    "div.columns",
    field(
      "Namespace",
      h("input", { name: "namespace", value: namespace, required: true }),
      "Such as profile, project or policy.",
    ),
    field("Key (optional)", h("input", { name: "key", value: key }), "A later memory with this key replaces it."),
    field("Scope (optional)", h("input", { name: "scope", value: scope }), "Only queries that name it see the memory."),
  );
}
