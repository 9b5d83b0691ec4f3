// The public API. Addresses are relative, so that the page also works below a proxy's prefix.

import { session, signOut } from "./session.js";

const UNREACHABLE = "The service cannot be reached. Check that it is running, then try again.";
const UNANSWERED = "The service did not answer, so it is not known whether this was done. Check that it is running.";
const CUT_OFF = "The service’s answer was cut off. Try again.";
/** No answer, gone, or changed: what the page shows may be stale. */
const STALE = [0, 404, 409];

export class Problem extends Error {
  constructor(message, status = 0) {
    super(message);
    this.status = status;
  }
}

/** Encodes each value as one segment: path`memories/${id}`. */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

export const get = async (route, parameters) => json(await send("GET", route, { parameters }));
/** A POST that changes nothing. */
export const ask = async (route, body) => json(await send("POST", route, { body }));

export const post = async (route, body) => (await write("POST", route, { body })).reply;
export const patch = async (route, body) => (await write("PATCH", route, { body })).reply;
export const remove = async (route, parameters) => (await write("DELETE", route, { parameters })).reply;

export const announceChange = () => dispatchEvent(new Event("recordschanged"));

/** Calls the listener after each write of this page, until the signal ends. */
export function onChange(signal, listener) {
  addEventListener("recordschanged", () => listener(), { signal });
}

/** Null for a record that has been erased meanwhile. */
export const unlessGone = (request) => request.catch((error) => (error.status === 404 ? null : Promise.reject(error)));

export const find = (route, parameters) => unlessGone(get(route, parameters));

export async function findAll(collection, ids) {
  const found = await Promise.all(ids.map((id) => find(collection + path`/${id}`)));
  return found.filter(Boolean);
}

export async function write(method, route, options) {
  try {
    const response = await send(method, route, options);
    const reply = await json(response);
    announceChange();
    return { status: response.status, reply };
  } catch (error) {
    if (STALE.includes(error.status)) announceChange();
    throw error.status ? error : new Problem(UNANSWERED);
  }
}

export async function send(method, route, { parameters, body, key = session.key } = {}) {
  const isJson = body?.constructor === Object;
  const headers = { Authorization: `Bearer ${key}`, ...(isJson && { "Content-Type": "application/json" }) };
  const request = { method, headers, body: isJson ? JSON.stringify(body) : body, cache: "no-store" };
  const response = await fetch(addressFor(route, parameters), request).catch(() => {
    throw new Problem(UNREACHABLE);
  });
  if (response.ok) return response;
  throw refusal(response.status, await response.json().catch(() => null), key);
}

/**
 * Posts a file to a route that answers in JSON Lines, and gives the last line. `onSent` hears of the bytes that have
 * left, which `fetch` cannot tell, and `onLine` of the latest line.
 */
export function postFile(route, parameters, file, { onSent, onLine }) {
  const [request, { key }] = [new XMLHttpRequest(), session];
  const isLines = () => request.getResponseHeader("Content-Type")?.startsWith("application/x-ndjson");
  const isProblem = () => request.getResponseHeader("Content-Type")?.startsWith("application/problem+json");
  const lastLine = () => JSON.parse(request.responseText.split("\n").at(-2) ?? "null");
  const answered = new Promise((resolve, reject) => {
    request.upload.onprogress = ({ loaded, total }) => onSent(loaded, total);
    request.onprogress = () => isLines() && lastLine() && onLine(lastLine());
    request.onerror = () => reject(new Problem(UNANSWERED));
    request.onload = () => {
      const last = isLines() ? lastLine() : isProblem() && JSON.parse(request.responseText);
      if (last && !last.detail) resolve(last);
      else reject(refusal(last?.status ?? request.status, last, key));
    };
  });
  request.open("POST", addressFor(route, parameters));
  request.setRequestHeader("Authorization", `Bearer ${key}`);
  request.send(file);
  return answered.finally(announceChange);
}

function addressFor(route, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => (value ?? "") !== "");
  return `v1/${route}${given.length ? "?" : ""}${new URLSearchParams(given)}`;
}

const json = (response) => response.json().catch(() => Promise.reject(new Problem(CUT_OFF)));

function refusal(status, problem, key) {
  if (status === 401 && key === session.key) signOut("This key is no longer accepted. Enter another.");
  return new Problem(problem?.detail ?? `The server answered with status ${status}. Try again.`, status);
}
