// Shows the page for this tab's key, or asks for one.

import { get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { ignoreRepeatedPresses } from "../lib/presses.js";
import { keep, session, signOut } from "../lib/session.js";
import { button } from "../parts/controls.js";
import { failed } from "../parts/loading.js";
import { clearNotices } from "../parts/notices.js";
import { frame } from "./frame.js";
import { signInScreen } from "./sign-in.js";

const app = document.getElementById("app");
let screen = new AbortController();

function show(build) {
  screen.abort();
  screen = new AbortController();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  clearNotices({ lastingToo: true });
  fill(app, build(screen.signal));
}

function askForKey(reason) {
  document.title = "recalld";
  show(() => signInScreen(reason, () => show(frame)));
  app.querySelector("input").focus();
}

async function resume() {
  try {
    keep(session.key, await get("keys/current"));
    show(frame);
  } catch (error) {
    // A refused key has signed out already. After any other failure the key may be good, so it stays.
    const another = button("Use another key", () => signOut());
    if (session.key) show(() => h("main.sign-in", failed(error, resume), another));
  }
}

ignoreRepeatedPresses();
addEventListener("signedout", (event) => askForKey(event.detail));
if (session.key) resume();
else askForKey();
