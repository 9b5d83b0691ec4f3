// What a write or an erasure really did, from the service's reply.

import { findAll, path, remove, unlessGone } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, countOfRecords, excerpt, label, number } from "../lib/format.js";
import { checkbox } from "./controls.js";
import { formDialog } from "./dialogs.js";
import { aboutSecrets, notify } from "./notices.js";
import { stored } from "./text.js";

const MOST_NAMED = 3;
const QUOTED_CHARACTERS = 80;

/** Adds to the message the other memories that the reply retired or brought back. */
export async function report(owner, message, reply) {
  const [retired, restored] = await Promise.all([named(reply.retired_ids), named(reply.restored_ids)]);
  const effects = [retired && [" No longer holds: ", retired], restored && [" Holds again: ", restored]];
  notify(owner, message, aboutSecrets(reply), effects);
}

/** Reports an erasure. It gives what a dialog is to do afterwards: offer the records that still match, if any do. */
export async function reportErasure(owner, erased) {
  const { blanked_ids: blanked, still_matching: matches } = erased;
  const message = [
    `Erased ${countOfRecords(erased)}.`,
    blanked.length > 0 && ` Words were blanked in ${count(blanked.length, "message")}.`,
    matches.length > 0 && ` ${count(matches.length, "record still matches", "records still match")}.`,
  ];
  await report(owner, message, erased);
  return () => matches.length > 0 && offerMatches(owner, matches);
}

async function named(ids = []) {
  if (!ids.length) return null;
  // The write stands, so failing to read these must not be reported as its failure.
  const memories = await findAll("memories", ids.slice(0, MOST_NAMED)).catch(() => []);
  if (!memories.length) return `${count(ids.length, "memory", "memories")}.`;
  const quoted = memories.map((each, place) => [
    place > 0 && ", ",
    "“",
    stored(excerpt(each.text, QUOTED_CHARACTERS)),
    "”",
  ]);
  return [quoted, ids.length > memories.length && ` and ${number(ids.length - memories.length)} more.`];
}

function offerMatches(owner, matches) {
  const choice = (match) => {
    const what = match.kind === "passage" ? "A passage. Its whole document would go." : label(match.kind);
    return checkbox(stored(match.text), { name: match.id }, what);
  };
  const submit = async (ticked) => {
    const routes = new Set(matches.filter((match) => ticked[match.id]).map(routeOf));
    if (!routes.size) throw new Error("Tick the records that should go.");
    const replies = [];
    // One may take another with it.
    for (const route of routes) replies.push(await unlessGone(remove(route)));
    const offered = new Set(matches.map((match) => match.id));
    return reportErasure(owner, combined(replies.filter(Boolean), offered));
  };
  const lead = "They name the same thing, but may be about something else. Erasing them cannot be undone.";
  const fields = [h("p", lead), h("div.choices", matches.map(choice))];
  const title = "These records still match";
  formDialog({ title, fields, text: "Erase the ticked", cancelText: "Keep them", look: "danger", submit });
}

function routeOf({ kind, id, document_id }) {
  return { memory: path`memories/${id}`, event: path`events/${id}`, passage: path`documents/${document_id}` }[kind];
}

function combined(replies, offered) {
  const sum = (name) => [name, replies.reduce((total, reply) => total + reply[name], 0)];
  const union = (name) => [name, [...new Set(replies.flatMap((reply) => reply[name]))]];
  const matches = replies.flatMap((reply) => reply.still_matching).filter((match) => !offered.has(match.id));
  return {
    ...Object.fromEntries(["memories", "events", "passages"].map(sum)),
    ...Object.fromEntries(["blanked_ids", "restored_ids", "retired_ids"].map(union)),
    still_matching: [...new Map(matches.map((match) => [match.id, match])).values()],
  };
}
