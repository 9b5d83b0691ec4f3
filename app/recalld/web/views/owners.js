// Choosing whose records to look at.

import { h } from "../lib/dom.js";
import { label } from "../lib/format.js";
import { ownerOf } from "../lib/owners.js";
import { addressOf, go } from "../lib/route.js";
import { boundOwners, mayWrite, session } from "../lib/session.js";
import { button, field, options, searchBox } from "../parts/controls.js";
import { formDialog } from "../parts/dialogs.js";
import { empty, live, paged, rows } from "../parts/loading.js";
import { badge, facts, heading, stored } from "../parts/text.js";

const TITLE = "Choose an owner";
const LEAD = "A user’s records are private. A space’s are shared, as in a team or a knowledge base.";

export function ownersView({ signal }) {
  if (boundOwners().length) return [heading(TITLE, LEAD), rows(boundOwners().map(ownerRow))];
  let load = ownersStartingWith("");
  const list = live(signal, () => load());
  const search = searchBox("Find by the start of an id", (prefix) => {
    load = ownersStartingWith(prefix);
    list.reload();
  });
  const create = !session.grant.read_only && button("New owner", nameOwner, { icon: "add", look: "primary" });
  return [heading(TITLE, LEAD, create), h("div.toolbar", search), list];
}

export function avatar(owner) {
  const [initial] = owner.name.trim();
  return h("span.avatar", { "data-kind": owner.kind, "aria-hidden": "true" }, initial?.toUpperCase());
}

function ownersStartingWith(prefix) {
  const whenEmpty = () =>
    prefix
      ? empty("search", "No owner’s id starts like this", "Ids are compared exactly, capitals included.")
      : empty("profile", "Nobody is remembered yet", "Users and spaces appear here once something is stored for them.");
  return paged("owners", { prefix }, { row: (item) => ownerRow(ownerOf(item)), whenEmpty });
}

function ownerRow(owner) {
  const link = h("a.title", { href: addressOf({ view: "memories", owner }) }, stored(owner.name));
  const about = facts(!mayWrite(owner) && badge("Read-only", "quiet"), label(owner.kind));
  return h("div.row.opens.centred", avatar(owner), h("div.body", link), about);
}

function nameOwner() {
  const fields = [
    field(
      "Id",
      h("input", { name: "name", required: true }),
      "The id that your chatbot sends. The owner exists from its first record on.",
    ),
    field(
      "Kind",
      h(
        "select",
        { name: "kind" },
        options([
          ["user", "User"],
          ["space", "Space"],
        ]),
      ),
    ),
  ];
  formDialog({ title: "New owner", fields, text: "Open", submit: (owner) => go({ view: "memories", owner }) });
}
