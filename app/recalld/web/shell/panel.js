// The panel that holds one memory: beside the view on a wide screen, in its place on a narrow one.

import { fill, h, withFocusName } from "../lib/dom.js";
import { go } from "../lib/route.js";
import { memoryDetail } from "../memory/detail.js";
import { button } from "../parts/controls.js";
import { live } from "../parts/loading.js";

export const closePanel = () => go({ memory: null });

export function memoryPanel(main, signal) {
  const panel = h("aside.panel", { "aria-label": "Memory", tabindex: -1, hidden: true });
  let [shown, opener, opening] = [null, null, new AbortController()];
  panel.show = (id) => {
    if (id === shown) return;
    opening.abort();
    opening = new AbortController();
    panel.hidden = !id;
    panel.replaceChildren();
    for (const link of main.querySelectorAll("[data-memory]"))
      link.ariaCurrent = link.dataset.memory === id ? "true" : null;
    if (id) open(panel, id, AbortSignal.any([signal, opening.signal]));
    else returnFocus(main, [shown, opener]);
    [shown, opener] = [id, shown ? opener : id];
  };
  return panel;
}

/** To the link that opened the panel if that is on screen, or else to what is. */
function returnFocus(main, ids) {
  const isOnScreen = (element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return top >= 0 && bottom <= innerHeight && element.checkVisibility();
  };
  const links = [...ids.map((id) => withFocusName(main, id)), ...main.querySelectorAll("h1, a")];
  (links.filter(Boolean).find(isOnScreen) ?? main.querySelector("h1"))?.focus();
}

function open(panel, id, signal) {
  const close = button(null, closePanel, { icon: "close", name: "Close", look: "plain" });
  fill(
    panel,
    h("header", h("h2", "Memory"), close),
    live(signal, () => memoryDetail(id)),
  );
  panel.scrollTop = 0;
  panel.focus({ preventScroll: true });
}
