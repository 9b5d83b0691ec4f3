// The key of this tab, and what it may do. The service enforces all of it; the page only hides what would be refused.

import { isSame } from "./owners.js";

const STORED_KEY = "recalld-key";

export const session = { key: sessionStorage.getItem(STORED_KEY), grant: null };

export function keep(key, grant) {
  sessionStorage.setItem(STORED_KEY, key);
  Object.assign(session, { key, grant });
}

export function signOut(reason) {
  sessionStorage.removeItem(STORED_KEY);
  Object.assign(session, { key: null, grant: null });
  dispatchEvent(new CustomEvent("signedout", { detail: reason }));
}

/** The owners that the key is bound to, its user first. Empty for a key to the whole tenant. */
export function boundOwners() {
  const { user_id, space_ids, read_space_ids } = session.grant;
  const spaces = [...new Set([...space_ids, ...read_space_ids])].map((name) => ({ kind: "space", name }));
  return user_id ? [{ kind: "user", name: user_id }, ...spaces] : spaces;
}

export const isOwn = (owner) => owner.kind === "user" && owner.name === session.grant.user_id;

export const mayRead = (owner) => !boundOwners().length || boundOwners().some((each) => isSame(each, owner));

export function mayWrite(owner) {
  const { read_only, space_ids } = session.grant;
  if (read_only) return false;
  return !boundOwners().length || isOwn(owner) || (owner.kind === "space" && space_ids.includes(owner.name));
}

export const mayControl = (owner) => mayWrite(owner) && (owner.kind === "user" || !boundOwners().length);
