// The lines at the foot of the page that say what an action did.

import { h } from "../lib/dom.js";
import { isSame, ownerWords } from "../lib/owners.js";
import { currentRoute } from "../lib/route.js";
import { session } from "../lib/session.js";
import { icon } from "./icons.js";
import { stored } from "./text.js";

const SHOWN_MILLISECONDS = 6000;
const MILLISECONDS_PER_CHARACTER = 60;
const region = document.getElementById("notices");

/** A notice about another owner than the one on the page starts with that owner's name. */
export function notify(owner, ...message) {
  const notice = show(h("p.notice", icon("check"), about(owner, message)));
  setTimeout(() => notice.remove(), SHOWN_MILLISECONDS + notice.textContent.length * MILLISECONDS_PER_CHARACTER);
}

/** A failure stays until it is dismissed or, unless it is `lasting`, until the next notice. */
export function notifyOfFailure(error, { owner, lasting } = {}) {
  const dismiss = h(
    "button",
    { type: "button", "aria-label": "Dismiss", onclick: () => notice.remove() },
    icon("close"),
  );
  const notice = h("p.notice.failed", { "data-lasting": lasting }, icon("alert"), about(owner, error.message), dismiss);
  show(notice);
}

export function clearNotices({ lastingToo = false } = {}) {
  for (const notice of region.querySelectorAll(lastingToo ? ".notice" : ".notice:not([data-lasting])")) notice.remove();
}

export const aboutSecrets = ({ redacted }) => (redacted?.length ? " A secret in it was taken out." : "");

function show(notice) {
  clearNotices();
  // Once the key is gone, the form that asks for another says so, and nothing stored may show.
  if (session.key) region.append(notice);
  return notice;
}

function about(owner, message) {
  const isElsewhere = owner && !isSame(owner, currentRoute().owner);
  return h("span", isElsewhere && [stored(ownerWords(owner)), ": "], message);
}
