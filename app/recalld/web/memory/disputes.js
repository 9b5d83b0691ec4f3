// Finding and settling disputes. A dispute is all the memories that `disputed_with` connects.

import { findAll, get, path, post } from "../lib/api.js";
import { ownerOf } from "../lib/owners.js";
import { button } from "../parts/controls.js";
import { report } from "../parts/outcomes.js";
import { requireUnchanged } from "./unchanged.js";

const READ_AT_ONCE = 200;

/** Pages as a listing does, the latest first. Each item maps a dispute's ids to the memories that have been read. */
export async function readDisputes(fields, { limit, cursor: start = 0 }) {
  let [memories, disputes, cursor] = [[], [], undefined];
  while (cursor !== null && disputes.length <= start + limit) {
    const page = await get("memories", { ...fields, disputed: true, limit: READ_AT_ONCE, cursor });
    [memories, cursor] = [[...memories, ...page.items], page.next_cursor];
    disputes = grouped(memories);
  }
  return {
    items: disputes.slice(start, start + limit),
    next_cursor: disputes.length > start + limit ? start + limit : null,
  };
}

export async function membersOf(dispute) {
  const unread = [...dispute.keys()].filter((id) => !dispute.get(id));
  return [...[...dispute.values()].filter(Boolean), ...(await findAll("memories", unread))];
}

function grouped(memories) {
  const byId = new Map(memories.map((memory) => [memory.id, memory]));
  const rivals = new Map(memories.map((memory) => [memory.id, [...memory.disputed_with]]));
  for (const memory of memories)
    for (const id of memory.disputed_with) if (!byId.has(id)) rivals.set(id, [...(rivals.get(id) ?? []), memory.id]);
  const [disputes, taken] = [[], new Set()];
  for (const memory of memories) {
    if (taken.has(memory.id) || !memory.disputed_with.length) continue;
    // A set's iteration also visits what is added meanwhile.
    const ids = new Set([memory.id]);
    for (const id of ids) for (const rival of rivals.get(id)) ids.add(rival);
    for (const id of ids) taken.add(id);
    disputes.push(new Map([...ids].map((id) => [id, byId.get(id)])));
  }
  return disputes;
}

/** It overrules only those of its rivals that are `shown`. */
export function winnerButton(memory, shown) {
  const settle = async () => {
    await Promise.all(shown.map(requireUnchanged));
    await report(ownerOf(memory), "Settled.", await settleWith(memory, rivalsAmong(memory, shown), false));
  };
  return button("This one is right", settle, { icon: "check", focus: `right-${memory.id}` });
}

export function keepAllButton(shown) {
  const all = shown.length > 2 ? "All" : "Both";
  const settle = async () => {
    await Promise.all(shown.map(requireUnchanged));
    // One call settles a memory's rivals among themselves too, but not the disputes that those have with others.
    const settled = [];
    for (const memory of shown) {
      const isOpen = (id) => !settled.some((ids) => ids.includes(id) && ids.includes(memory.id));
      const rivalIds = rivalsAmong(memory, shown).filter(isOpen);
      if (rivalIds.length) await settleWith(memory, rivalIds, true);
      settled.push([memory.id, ...rivalIds]);
    }
    await report(ownerOf(shown[0]), `Settled: ${all.toLowerCase()} hold.`, {});
  };
  return button(`${all} hold`, settle, { focus: `all-${shown[0].id}` });
}

const rivalsAmong = (memory, shown) => shown.map((each) => each.id).filter((id) => memory.disputed_with.includes(id));

const settleWith = (memory, rivalIds, keepBoth) =>
  post(path`memories/${memory.id}/settle`, { keep_both: keepBoth, rival_ids: rivalIds });
