// What can be done with a memory.

import { patch, path, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { button } from "../parts/controls.js";
import { notify } from "../parts/notices.js";
import { correctRecord, editMemory, eraseMemory } from "./forms.js";
import { holds } from "./row.js";

export function memoryActions(memory) {
  const erase = button("Erase", () => eraseMemory(memory), { icon: "erase", look: "wary" });
  return h("div.actions.tiles", holds(memory) ? whileItHolds(memory) : afterItEnded(memory), erase);
}

/** It settles only the disputes with the memories that are `shown`. */
export function settleButton(text, memory, shown, keepBoth = false) {
  const rivalIds = shown.map((each) => each.id).filter((id) => memory.disputed_with.includes(id));
  const settle = () => post(path`memories/${memory.id}/settle`, { keep_both: keepBoth, rival_ids: rivalIds });
  const done = keepBoth ? "Settled: they all hold." : "Settled. What it overruled stays in the history.";
  return button(text, telling(done, settle), { icon: keepBoth ? null : "check" });
}

function whileItHolds(memory) {
  const confirm = () => post("feedback", { id: memory.id, signal: 1 });
  const pin = () => patch(path`memories/${memory.id}`, { pinned: !memory.pinned });
  const forget = () => post(path`memories/${memory.id}/forget`);
  const [pinText, pinDone] = memory.pinned ? ["Unpin", "Unpinned."] : ["Pin", "Pinned."];
  return [
    button("Confirm", telling("Confirmed.", confirm), { icon: "check" }),
    button("Correct", () => correctRecord(memory), { icon: "correct" }),
    button("Edit", () => editMemory(memory), { icon: "edit" }),
    button(pinText, telling(pinDone, pin), { icon: "pin", focus: "pin" }),
    button("Forget", telling("Forgotten. You can bring it back.", forget), { icon: "forget", focus: "forget" }),
  ];
}

function afterItEnded(memory) {
  if (memory.status !== "superseded") return null;
  const undo = () => post(path`memories/${memory.id}/undo`);
  return button("Bring back", telling("It holds again.", undo), { icon: "undo", focus: "forget" });
}

const telling = (message, action) => () => action().then(() => notify(message));
