// The sidebar, the view and the panel, kept in step with the address.

import { fill, h } from "../lib/dom.js";
import { addressOf, currentRoute } from "../lib/route.js";
import { boundOwners, session } from "../lib/session.js";
import { button } from "../parts/controls.js";
import { VIEWS } from "../views/index.js";
import { ownersView } from "../views/owners.js";
import { closePanel, memoryPanel } from "./panel.js";
import { sidebar } from "./sidebar.js";

const CHOOSING = { title: "Owners", build: ownersView };

export function frame(signal) {
  const [side, main] = [h("header.sidebar"), h("main")];
  const panel = memoryPanel(main, signal);
  let [shown, visit] = [null, new AbortController()];
  const follow = () => {
    const route = completeRoute();
    const place = addressOf({ ...route, memory: null });
    if (place !== shown) {
      visit.abort();
      [shown, visit] = [place, new AbortController()];
      showView(route, side, main, AbortSignal.any([signal, visit.signal]));
    }
    panel.show(route.memory);
  };
  addEventListener("hashchange", follow, { signal });
  addEventListener("keydown", (event) => useShortcut(event, main, panel), { signal });
  // Focus can only move once the frame is in the document.
  queueMicrotask(follow);
  const skip = h(
    "div.skip",
    button("Skip to content", () => main.querySelector("h1").focus()),
  );
  return h("div.frame", skip, side, main, panel);
}

/** Fills in what the address leaves open: a key that is bound to a user opens that person's own page. */
function completeRoute() {
  const route = currentRoute();
  const bound = boundOwners();
  const home = session.grant.user_id || bound.length === 1 ? bound[0] : null;
  const owner = route.view === "owners" ? null : (route.owner ?? home);
  const view = Object.hasOwn(VIEWS, route.view) ? route.view : "memories";
  const complete = owner ? { ...route, view, owner } : { view: "owners", memory: null };
  history.replaceState(null, "", addressOf(complete));
  return complete;
}

function showView(route, side, main, signal) {
  const { title, build } = route.owner ? VIEWS[route.view] : CHOOSING;
  document.title = `${title} · recalld`;
  side.replaceChildren();
  fill(side, sidebar(route, signal));
  side.querySelector("[aria-current]")?.scrollIntoView({ inline: "center", block: "nearest" });
  main.replaceChildren(h("div.view", build({ ...route, signal })));
  scrollTo(0, 0);
  main.querySelector("h1").focus({ preventScroll: true });
}

function useShortcut(event, main, panel) {
  if (document.querySelector("dialog[open]") || event.target.matches("input, textarea, select")) return;
  if (event.key === "Escape" && !panel.hidden) closePanel();
  const search = main.querySelector("input[type=search]");
  if (event.key === "/" && search) {
    event.preventDefault();
    search.focus();
  }
}
