// The public API. Addresses are relative, so that the page also works below a proxy's prefix.

import { session, signOut } from "./session.js";

export class Problem extends Error {
  constructor(message, status = 0) {
    super(message);
    this.status = status;
  }
}

/** Encodes each value as one segment: path`memories/${id}`. */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

export const get = (route, parameters) => call("GET", route, { parameters });
/** A POST that changes nothing. */
export const ask = (route, body) => call("POST", route, { body });

export const post = (route, body) => change("POST", route, { body });
export const patch = (route, body) => change("PATCH", route, { body });
export const remove = (route, parameters) => change("DELETE", route, { parameters });

/** Calls the listener after each write of this page, until the signal ends. */
export function onChange(signal, listener) {
  addEventListener("recordschanged", () => listener(), { signal });
}

/** Null for a record that has been erased meanwhile. */
export async function find(route, parameters) {
  try {
    return await get(route, parameters);
  } catch (error) {
    if (error.status === 404) return null;
    throw error;
  }
}

export async function send(method, route, { parameters = {}, body, key = session.key } = {}) {
  const given = Object.entries(parameters).filter(([, value]) => (value ?? "") !== "");
  const address = `v1/${route}${given.length ? "?" : ""}${new URLSearchParams(given)}`;
  const isJson = body?.constructor === Object;
  const headers = { Authorization: `Bearer ${key}`, ...(isJson && { "Content-Type": "application/json" }) };
  const request = { method, headers, body: isJson ? JSON.stringify(body) : body, cache: "no-store" };
  const response = await fetch(address, request).catch(() => {
    throw new Problem("The service cannot be reached. Check that it is running, then try again.");
  });
  if (response.ok) return response;
  if (response.status === 401 && key === session.key) signOut("This key is no longer accepted. Enter another.");
  throw new Problem(await detailOf(response), response.status);
}

async function call(method, route, options) {
  return (await send(method, route, options)).json();
}

async function change(method, route, options) {
  const reply = await call(method, route, options);
  dispatchEvent(new Event("recordschanged"));
  return reply;
}

async function detailOf(response) {
  const isProblem = response.headers.get("Content-Type")?.startsWith("application/problem+json");
  return isProblem ? (await response.json()).detail : `The server answered with status ${response.status}. Try again.`;
}
