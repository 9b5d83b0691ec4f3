// The line at the foot of the page that says what an action did.

import { fill, h } from "../lib/dom.js";
import { icon } from "./icons.js";

const SHOWN_MILLISECONDS = 6000;
const region = document.getElementById("notices");

export function notify(message) {
  const notice = h("p.notice", icon("check"), message);
  fill(region, notice);
  setTimeout(() => notice.remove(), SHOWN_MILLISECONDS);
}

/** A failure stays until it is dismissed. */
export function notifyOfFailure(error) {
  const dismiss = h("button", { type: "button", "aria-label": "Dismiss", onclick: clearNotices }, icon("close"));
  fill(region, h("p.notice.failed", icon("alert"), error.message, dismiss));
}

export const clearNotices = () => region.replaceChildren();

export const aboutSecrets = ({ redacted }) => (redacted?.length ? " A secret in it was taken out." : "");
