// Regions that load their content, with their loading, empty and failed states.

import { get, onChange } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { currentRoute, onRefine } from "../lib/route.js";
import { button } from "./controls.js";
import { icon } from "./icons.js";

const PAGE = 30;
export const LONGEST_PAGE = 500;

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
    refill(region, content);
  };
  onChange(signal, region.reload);
  region.reload();
  return region;
}

/** A `live` region that follows the filters in the address. `loaderFor` makes its loader from the route. */
export function filtered(signal, loaderFor) {
  let load = loaderFor(currentRoute());
  const region = live(signal, () => load());
  onRefine(signal, (route) => {
    load = loaderFor(route);
    region.reload();
  });
  return region;
}

/** If the row with the focus has gone, the one that took its place gets the focus. */
function refill(region, content) {
  const listed = () => [...region.querySelectorAll(".rows > li")];
  const place = listed().findIndex((row) => row.contains(document.activeElement));
  fill(region, content);
  if (place >= 0 && document.activeElement === region) focusRow(listed()[place] ?? listed().at(-1));
}

export const paged = (route, parameters, parts) => pagedFrom((page) => get(route, { ...parameters, ...page }), parts);

/**
 * A listing's loader for `live`. Loaded again, it is as long as the reader had made it. At first it goes on until an
 * item meets `reaching`, if that is given.
 */
export function pagedFrom(readPage, { row, whenEmpty, reaching }) {
  let shown = 0;
  return async () => {
    let { items, cursor } = await (reaching && !shown ? readUpTo(readPage, reaching) : readMany(readPage, shown));
    if (!items.length) return whenEmpty();
    shown = Math.max(shown, items.length);
    const list = rows(await Promise.all(items.map(row)));
    const more = button("Show more", async () => {
      const page = await readPage({ limit: PAGE, cursor });
      const added = [...rows(await Promise.all(page.items.map(row))).children];
      list.append(...added);
      [shown, cursor, more.hidden] = [list.childElementCount, page.next_cursor, !page.next_cursor];
      focusRow(added[0]);
    });
    return [list, cursor && h("div.more", more)];
  };
}

const readMany = (readPage, shown) => readWhile(readPage, (items) => Math.max(shown, PAGE) - items.length);

const readUpTo = (readPage, reaching) => readWhile(readPage, (items) => (items.some(reaching) ? 0 : LONGEST_PAGE));

/** Reads pages for as long as `missing` says that so many more items are wanted. */
async function readWhile(readPage, missing) {
  let [items, cursor] = [[], undefined];
  while (cursor !== null && missing(items) > 0) {
    const page = await readPage({ limit: Math.min(missing(items), LONGEST_PAGE), cursor });
    [items, cursor] = [[...items, ...page.items], page.next_cursor];
  }
  return { items, cursor };
}

export const rows = (contents) =>
  h(
    "ul.rows",
    contents.map((content) => h("li", content)),
  );

export function focusRow(row) {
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

export function failed(error, retry) {
  const state = empty("alert", "This could not be loaded", error.message, button("Try again", retry));
  state.role = "alert";
  return state;
}
