// Where the page is, kept in the address's fragment, which browsers never send: `#/memories?user=ada&memory=ID`.

const VALUES = ["show", "search", "scope", "unscoped", "chat", "in", "loose", "event", "entity", "question", "day"];
const LISTS = ["spaces", "scopes"];

export function currentRoute() {
  const [view, ...query] = location.hash.replace(/^#\/?/, "").split("?");
  const parameters = new URLSearchParams(query.join("?"));
  const kind = ["user", "space"].find((each) => parameters.get(each));
  return {
    view,
    owner: kind ? { kind, name: parameters.get(kind) } : null,
    ...Object.fromEntries([...VALUES, "memory"].map((name) => [name, parameters.get(name)])),
    ...Object.fromEntries(LISTS.map((name) => [name, parameters.getAll(name)])),
  };
}

export function addressOf(route) {
  const named = [...VALUES, ...LISTS, "memory"].flatMap((name) => [route[name]].flat().map((value) => [name, value]));
  const given = [[route.owner?.kind, route.owner?.name], ...named].filter(([, value]) => value);
  const query = String(new URLSearchParams(given));
  return `#/${route.view}${query && "?"}${query}`;
}

/** The present address with some parts changed. */
export const addressWith = (changes) => addressOf({ ...currentRoute(), ...changes });

export function go(changes) {
  location.hash = addressWith(changes);
}

/** Puts a filter or a question in the address. The view stays, and the browser's history gets no entry. */
export function refine(changes) {
  history.replaceState(null, "", addressWith(changes));
  dispatchEvent(new Event("refined"));
}

export function onRefine(signal, listener) {
  addEventListener("refined", () => listener(currentRoute()), { signal });
}
