// One chat, from its start.

import { find, get, path, remove } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { ownerFields, visibly } from "../lib/owners.js";
import { addressOf, addressWith, go } from "../lib/route.js";
import { mayWrite } from "../lib/session.js";
import { button } from "../parts/controls.js";
import { confirmErasure } from "../parts/dialogs.js";
import { searchBox, toolbar } from "../parts/filters.js";
import { empty, filtered, focusRow, LONGEST_PAGE, paged } from "../parts/loading.js";
import { reportErasure } from "../parts/outcomes.js";
import { heading, quote, scopeBadge, stored } from "../parts/text.js";
import { foundRow, messageRow } from "./message.js";

export const noMatch = () => empty("search", "No message has these words", "Each must be the start of a word.");

export function chatReader({ owner, chat, in: scope, signal }) {
  const which = chat ? { session_id: chat, scope, unscoped: !scope } : { without_session: true };
  const fields = { ...ownerFields(owner), ...which };
  const loaderFor = ({ search, event }) =>
    search
      ? paged("events", { ...fields, search }, { row: (each) => foundRow(each, search), whenEmpty: noMatch })
      : messages(fields, event);
  const erase =
    chat && mayWrite(owner) && button("Erase chat", () => eraseChat(owner, fields), { icon: "erase", look: "wary" });
  const lead = [chat && [stored(visibly(chat)), " ", scopeBadge({ scope }), " · "], "Marked words became memories."];
  return [
    h("a.link.back", { href: addressOf({ view: "chats", owner }) }, "← All chats"),
    heading(chat ? "Chat" : "Messages outside any chat", lead, erase),
    toolbar(searchBox("Search these messages")),
    h("div.chat", filtered(signal, loaderFor)),
  ];
}

/** With `eventId`, it goes to that message. Far into a long chat, it leaves out what came before. */
function messages(fields, eventId) {
  let [load, since, arrived] = [null, null, false];
  const row = (event) => {
    const shown = messageRow(event);
    if (event.id !== eventId) return shown;
    shown.dataset.sought = "";
    if (!arrived) requestAnimationFrame(() => arriveAt(shown));
    arrived = true;
    return shown;
  };
  const whenEmpty = () => empty("chats", "No messages here", "They may have been erased.");
  return async () => {
    if (!load) {
      const found = eventId && (await find(path`events/${eventId}`));
      // A message that an edit has replaced is not listed.
      const sought = found && !found.replaced_at && found;
      since = sought ? await startFor(fields, sought) : null;
      const reaching = sought && ((event) => event.id === eventId);
      load = paged("events", { ...fields, since, include_facts: true }, { row, whenEmpty, reaching });
    }
    const start = h("a.link", { href: addressWith({ event: null }) }, "Read from the start");
    return [since && h("p.hint.above", "Earlier messages are left out. ", start), await load()];
  };
}

/** The time from which to read in order to reach the event soon, or null for the chat's start. */
async function startFor(fields, event) {
  // Times are stored more finely than they are given, so the event's own could miss it.
  const justBefore = new Date(Date.parse(event.occurred_at) - 1).toISOString();
  const { items } = await get("events", { ...fields, until: justBefore, limit: LONGEST_PAGE });
  return items.length === LONGEST_PAGE ? justBefore : null;
}

function arriveAt(row) {
  row.scrollIntoView({ block: row.offsetHeight < innerHeight ? "center" : "start" });
  focusRow(row.parentElement);
}

function eraseChat(owner, fields) {
  const erase = async () => {
    const offerMatches = await reportErasure(owner, await remove("events", fields));
    return () => {
      go({ chat: null, in: null, event: null, search: null, memory: null });
      offerMatches();
    };
  };
  confirmErasure({
    title: "Erase this whole chat?",
    quoted: quote(visibly(fields.session_id)),
    consequence: "All its messages go, with the memories that came from it alone. Whatever those replaced holds again.",
    erase,
  });
}
