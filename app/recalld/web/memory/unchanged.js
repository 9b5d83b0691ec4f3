// An action is meant for the memory as it was shown, which a chat or another tab may have changed since.

import { announceChange, find, path } from "../lib/api.js";
import { holds } from "./row.js";

export async function requireUnchanged(shown) {
  const now = await find(path`memories/${shown.id}`);
  const change = now ? difference(shown, now) : "was erased";
  if (!change) return;
  announceChange();
  throw new Error(`Nothing was done, as this memory ${change} meanwhile.`);
}

function difference(shown, now) {
  if (holds(shown) !== holds(now)) return holds(now) ? "came back" : "stopped holding";
  return shown.text !== now.text && "was edited";
}
