// Where the page is, kept in the address's fragment, which browsers never send: `#/memories?user=ada&memory=ID`.

export function currentRoute() {
  const [view, ...query] = location.hash.replace(/^#\/?/, "").split("?");
  const parameters = new URLSearchParams(query.join("?"));
  const kind = ["user", "space"].find((each) => parameters.get(each));
  return {
    view,
    owner: kind ? { kind, name: parameters.get(kind) } : null,
    entity: parameters.get("entity"),
    memory: parameters.get("memory"),
  };
}

export function addressOf({ view, owner, entity, memory }) {
  const given = Object.entries({ ...(owner && { [owner.kind]: owner.name }), entity, memory });
  const query = String(new URLSearchParams(given.filter(([, value]) => value)));
  return `#/${view}${query && "?"}${query}`;
}

/** The present address with some parts changed. */
export const addressWith = (changes) => addressOf({ ...currentRoute(), ...changes });

export function go(changes) {
  location.hash = addressWith(changes);
}
