// Regions that load their content, with their loading, empty and failed states.

import { get, onChange } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { button } from "./controls.js";
import { icon } from "./icons.js";

const PAGE = 30;
const LONGEST_PAGE = 500;

/** Shows what `load` gives, and loads again after each write or on `reload()`. Only the latest load counts. */
export function live(signal, load) {
  const region = h("div.live", h("div.loading", h("span.unseen", "Loading")));
  let latest = 0;
  region.reload = async () => {
    const turn = ++latest;
    region.ariaBusy = "true";
    const content = await load().catch((error) => failed(error, region.reload));
    if (turn !== latest) return;
    region.ariaBusy = null;
    fill(region, content);
  };
  onChange(signal, region.reload);
  region.reload();
  return region;
}

/** A listing's loader for `live`. Loaded again, it is as long as the reader had made it. */
export function paged(route, parameters, { row, whenEmpty }) {
  let shown = 0;
  return async () => {
    let page = await get(route, { ...parameters, limit: Math.min(Math.max(shown, PAGE), LONGEST_PAGE) });
    if (!page.items.length) return whenEmpty();
    const list = rows(await Promise.all(page.items.map(row)));
    const more = button("Show more", async () => {
      page = await get(route, { ...parameters, limit: PAGE, cursor: page.next_cursor });
      const added = rows(await Promise.all(page.items.map(row)));
      const first = added.firstElementChild;
      list.append(...added.children);
      shown = list.childElementCount;
      more.hidden = !page.next_cursor;
      focusRow(first);
    });
    return [list, page.next_cursor && h("div.more", more)];
  };
}

export const rows = (contents) =>
  h(
    "ul.rows",
    contents.filter(Boolean).map((content) => h("li", content)),
  );

function focusRow(row) {
  if (!row) return;
  row.tabIndex = -1;
  row.focus({ preventScroll: true });
}

export function empty(iconName, title, ...help) {
  return h(
    "div.empty",
    icon(iconName),
    h("h2", title),
    help.map((each) => (typeof each === "string" ? h("p", each) : each)),
  );
}

function failed(error, retry) {
  const state = empty("alert", "This could not be loaded", error.message, button("Try again", retry));
  state.role = "alert";
  return state;
}
