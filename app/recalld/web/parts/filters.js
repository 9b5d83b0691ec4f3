// The controls that narrow a view. Their values live in the address.

import { get, onChange } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { ownerFields, visibly } from "../lib/owners.js";
import { currentRoute, refine } from "../lib/route.js";
import { options } from "./controls.js";
import { icon } from "./icons.js";

const TYPING_PAUSE_MILLISECONDS = 250;
const LONGEST_SEARCH = 256;
const MOST_SCOPES = 100;

export const toolbar = (...controls) => h("div.toolbar", controls);

/** It searches when typing pauses, or at once on Enter. */
export function searchBox(name) {
  let timer;
  const after = (pause) => {
    clearTimeout(timer);
    timer = setTimeout(() => input.isConnected && refine({ search: input.value.trim() }), pause);
  };
  const input = h("input", {
    type: "search",
    value: currentRoute().search,
    maxlength: LONGEST_SEARCH,
    "aria-label": name,
    placeholder: name,
    autocomplete: "off",
    oninput: () => after(TYPING_PAUSE_MILLISECONDS),
    onkeydown: (event) => event.key === "Enter" && after(0),
  });
  return h("div.search", { role: "search" }, icon("search"), input);
}

export async function scopesOf(owner) {
  const { items } = await get("scopes", { ...ownerFields(owner), limit: MOST_SCOPES });
  return items.map((each) => each.scope);
}

/** A listing's parameters for the owner and the scope in the address. */
export const filterFields = ({ owner, scope, unscoped }) => ({ ...ownerFields(owner), scope, unscoped });

/** Hidden for an owner without scopes. `general` holds the choices that name no scope, each with its `unscoped`. */
export function scopeFilter(owner, signal, general = { "All scopes": null, "Without a scope": "true" }) {
  let choices = [];
  const select = h("select", { "aria-label": "Scope", hidden: true, onchange: () => refine(choices[select.value]) });
  const show = (known) => {
    const { scope, unscoped } = currentRoute();
    const scopes = [...new Set([...known, scope].filter(Boolean))];
    choices = [
      ...Object.entries(general).map(([text, value]) => ({ text, scope: null, unscoped: value })),
      ...scopes.map((name) => ({ text: `Scope: ${visibly(name)}`, scope: name, unscoped: null })),
    ];
    fill(select, options(choices.map(({ text }, place) => [place, text])));
    const isChosen = (each) => (scope ? each.scope === scope : each.unscoped === unscoped);
    select.selectedIndex = Math.max(choices.findIndex(isChosen), 0);
    select.hidden = !scopes.length && !unscoped;
  };
  // The list beside it reports a failure.
  const update = () => scopesOf(owner).then(show, () => show([]));
  onChange(signal, update);
  update();
  return select;
}
