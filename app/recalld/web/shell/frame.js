// The sidebar, the view and the panel, kept in step with the address.

import { fill, h } from "../lib/dom.js";
import { isSame } from "../lib/owners.js";
import { addressOf, addressWith, currentRoute, onRefine } from "../lib/route.js";
import { boundOwners, mayRead, session } from "../lib/session.js";
import { button } from "../parts/controls.js";
import { clearNotices } from "../parts/notices.js";
import { VIEWS } from "../views/index.js";
import { noAccessView, ownersView } from "../views/owners.js";
import { closePanel, memoryPanel } from "./panel.js";
import { sidebar } from "./sidebar.js";

const CHOOSING = { title: "Owners", build: ownersView };
const REFUSED = { title: "No access", build: noAccessView };

const placeOf = (route) => addressOf({ ...route, memory: null });

export function frame(signal) {
  const [side, main] = [h("header.sidebar"), h("main")];
  const panel = memoryPanel(main, signal);
  let [shown, visit] = [null, new AbortController()];
  const follow = ({ anew = false } = {}) => {
    const route = completeRoute();
    if (anew || !shown || placeOf(route) !== placeOf(shown)) {
      if (!isSame(route.owner, shown?.owner)) clearNotices();
      visit.abort();
      visit = new AbortController();
      showView(route, side, main, AbortSignal.any([signal, visit.signal]));
      panel.show(null);
    }
    shown = route;
    panel.show(route.memory);
  };
  const reloadView = (event) => {
    const link = event.target.closest("nav a");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    // The browser reports no change for a link to where it is already.
    if (link.getAttribute("href") === location.hash) follow({ anew: true });
    else shown = { ...shown, view: null };
  };
  addEventListener("hashchange", () => follow(), { signal });
  addEventListener("keydown", (event) => useShortcut(event, main, panel), { signal });
  side.addEventListener("click", reloadView);
  onRefine(signal, (route) => {
    shown = route;
    for (const link of panel.querySelectorAll("[data-memory]"))
      link.href = addressWith({ memory: link.dataset.memory });
  });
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
  const search = route.view === "owners" ? route.search : null;
  const complete = owner ? { ...route, view, owner } : { view: "owners", search, memory: null };
  history.replaceState(null, "", addressOf(complete));
  return complete;
}

function showView(route, side, main, signal) {
  const isRefused = route.owner && !mayRead(route.owner);
  const { title, build } = isRefused ? REFUSED : route.owner ? VIEWS[route.view] : CHOOSING;
  document.title = `${title} · recalld`;
  side.replaceChildren();
  fill(side, sidebar(isRefused ? {} : route, signal));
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
