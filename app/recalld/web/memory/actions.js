// What can be done with a memory.

import { patch, path, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { ownerOf } from "../lib/owners.js";
import { button } from "../parts/controls.js";
import { report } from "../parts/outcomes.js";
import { correctRecord, editMemory, eraseMemory } from "./forms.js";
import { holds } from "./row.js";
import { requireUnchanged } from "./unchanged.js";

export function memoryActions(memory) {
  const erase = button("Erase", () => eraseMemory(memory), { icon: "erase", look: "wary" });
  return h("div.actions.tiles", holds(memory) ? whileItHolds(memory) : afterItEnded(memory), erase);
}

function whileItHolds(memory) {
  const confirm = () => post("feedback", { id: memory.id, signal: 1 });
  const pin = () => patch(path`memories/${memory.id}`, { pinned: !memory.pinned });
  const forget = () => post(path`memories/${memory.id}/forget`);
  const confirmed = ({ status }) => (status === memory.status ? "Confirmed." : `Confirmed. It is now ${status}.`);
  const pinned = (reply) => (reply.pinned ? "Pinned." : "Unpinned.");
  const forgotten = () => "Forgotten. You can bring it back.";
  return [
    button("Confirm", acting(memory, confirm, confirmed), { icon: "check" }),
    button("Correct", () => correctRecord(memory), { icon: "correct" }),
    button("Edit", () => editMemory(memory), { icon: "edit" }),
    button(memory.pinned ? "Unpin" : "Pin", acting(memory, pin, pinned), { icon: "pin", focus: "pin" }),
    button("Forget", acting(memory, forget, forgotten), { icon: "forget", focus: "forget" }),
  ];
}

function afterItEnded(memory) {
  if (memory.status !== "superseded") return null;
  const undo = () => post(path`memories/${memory.id}/undo`);
  const undone = (reply) => (holds(reply) ? "It holds again." : `Undone, but it is ${reply.status} all the same.`);
  return button("Bring back", acting(memory, undo, undone), { icon: "undo", focus: "forget" });
}

/** `outcome` puts the reply into words. */
const acting = (memory, action, outcome) => async () => {
  await requireUnchanged(memory);
  const reply = await action();
  await report(ownerOf(memory), outcome(reply), reply);
};
