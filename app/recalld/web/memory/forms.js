// The dialogs that add, edit, correct and erase a memory.

import { patch, path, post, remove } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, excerpt } from "../lib/format.js";
import { ownerFields } from "../lib/owners.js";
import { go } from "../lib/route.js";
import { checkbox, field } from "../parts/controls.js";
import { confirmErasure, formDialog } from "../parts/dialogs.js";
import { aboutSecrets, notify } from "../parts/notices.js";
import { quote } from "../parts/text.js";

export function addMemory(owner) {
  const fields = [
    textField("Fact", "", "One fact that stands alone, such as “I am allergic to peanuts.”"),
    slotFields({ namespace: "profile" }),
    checkbox("Pin it", { name: "pinned" }, "A pinned memory never fades and is part of every context."),
  ];
  const submit = async ({ text, namespace, key, pinned }) => {
    const given = { text, namespace, key: key || undefined, pinned: pinned ? true : undefined };
    const memory = await post("memories", { ...ownerFields(owner), ...given });
    notify((memory.disputed_with.length ? "Stored, but it is disputed." : "Stored.") + aboutSecrets(memory));
    go({ memory: memory.id });
  };
  formDialog({ title: "Add a memory", fields, text: "Add", submit });
}

export function editMemory(memory) {
  const fields = [
    textField("Fact", memory.text, "For better wording. If the fact is wrong or has changed, correct it instead."),
    slotFields(memory),
  ];
  const submit = async (values) => {
    // Only what was changed is sent, so that it cannot undo a change made elsewhere meanwhile.
    const changes = Object.entries({ ...values, key: values.key || null }).filter(
      ([name, value]) => value !== memory[name],
    );
    const edited = await patch(path`memories/${memory.id}`, Object.fromEntries(changes));
    notify(`Saved.${aboutSecrets(edited)}`);
  };
  formDialog({ title: "Edit this memory", fields, text: "Save", submit });
}

/** `queryId` also teaches the question that brought the record up. */
export function correctRecord(record, queryId) {
  const fields = [
    quote(excerpt(record.text)),
    textField(
      "The right fact",
      "",
      "It becomes a memory and takes the place of the wrong one, which stays in the history.",
    ),
  ];
  const submit = async ({ text }) => {
    const corrected = await post("feedback", { id: record.id, correction: text, query_id: queryId });
    notify(`Corrected.${aboutSecrets(corrected.correction)}`);
    if (!queryId) go({ memory: corrected.correction.id });
  };
  formDialog({ title: "What is right?", fields, text: "Correct", submit });
}

export function eraseMemory(memory) {
  const hint = "Otherwise those words are blanked, so that no query finds the fact again.";
  const erase = async ({ keep_sources }) => {
    const erased = await remove(path`memories/${memory.id}`, { keep_sources: Boolean(keep_sources) });
    const restored = erased.restored_ids.length;
    notify(
      restored ? `Erased. That brought back ${count(restored, "earlier memory", "earlier memories")}.` : "Erased.",
    );
    go({ memory: null });
  };
  confirmErasure({
    title: "Erase this memory?",
    quoted: quote(excerpt(memory.text)),
    consequence: "Its history goes with it, and whatever it replaced holds again.",
    fields: checkbox("Keep the words that stated it in messages", { name: "keep_sources" }, hint),
    erase,
  });
}

function textField(name, text, hint) {
  return field(
    name,
    h("textarea", { name: "text", rows: 3, dir: "auto", required: true, autofocus: true }, text),
    hint,
  );
}

function slotFields({ namespace, key }) {
  return h(
    "div.columns",
    field(
      "Namespace",
      h("input", { name: "namespace", value: namespace, required: true }),
      "Such as profile, project or policy.",
    ),
    field("Key (optional)", h("input", { name: "key", value: key }), "A later memory with this key replaces it."),
  );
}
