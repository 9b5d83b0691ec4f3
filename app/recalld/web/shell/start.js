// Shows the page for this tab's key, or asks for one.

import { get } from "../lib/api.js";
import { fill } from "../lib/dom.js";
import { keep, session } from "../lib/session.js";
import { clearNotices } from "../parts/notices.js";
import { frame } from "./frame.js";
import { signInScreen } from "./sign-in.js";

const app = document.getElementById("app");
let screen = new AbortController();

function show(build) {
  screen.abort();
  screen = new AbortController();
  for (const dialog of document.querySelectorAll("dialog")) dialog.remove();
  clearNotices();
  fill(app, build(screen.signal));
}

function askForKey(reason) {
  document.title = "recalld";
  show(() => signInScreen(reason, () => show(frame)));
  app.querySelector("input").focus();
}

async function resume() {
  keep(session.key, await get("keys/current"));
  show(frame);
}

addEventListener("signedout", (event) => askForKey(event.detail));
if (session.key) resume().catch((error) => askForKey(error.message));
else askForKey();
