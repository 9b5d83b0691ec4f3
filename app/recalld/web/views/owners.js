// Choosing whose records to look at.

import { h } from "../lib/dom.js";
import { countOfRecords, label } from "../lib/format.js";
import { ownerOf, ownerWords, visibly } from "../lib/owners.js";
import { addressOf, go } from "../lib/route.js";
import { boundOwners, mayWrite, session } from "../lib/session.js";
import { button, field, options, typedName } from "../parts/controls.js";
import { formDialog } from "../parts/dialogs.js";
import { searchBox, toolbar } from "../parts/filters.js";
import { firstSteps } from "../parts/first-steps.js";
import { importFile } from "../parts/importing.js";
import { empty, filtered, paged, rows } from "../parts/loading.js";
import { badge, facts, heading, stored, time } from "../parts/text.js";

const TITLE = "Choose an owner";
const LEAD = "A user’s records are private. A space’s are shared, as in a team or a knowledge base.";

const reachable = () => rows(boundOwners().map((owner) => ownerRow(owner)));

export function ownersView({ signal }) {
  if (boundOwners().length) return [heading(TITLE, LEAD), reachable()];
  const upload = button("Import", () => importFile(), { icon: "upload" });
  const create = button("New owner", nameOwner, { icon: "add", look: "primary" });
  return [
    heading(TITLE, LEAD, !session.grant.read_only && h("div.actions", upload, create)),
    toolbar(searchBox("Find by the start of an id")),
    filtered(signal, ({ search }) => ownersStartingWith(search)),
  ];
}

export function noAccessView({ owner }) {
  const refusal = h(
    "span",
    { role: "alert" },
    stored(ownerWords(owner)),
    " is out of this key’s reach. It opens these:",
  );
  return [heading("No access", refusal), reachable()];
}

export function avatar(owner) {
  const [initial] = owner.name.trim();
  return h("span.avatar", { "data-kind": owner.kind, "aria-hidden": "true" }, initial?.toUpperCase());
}

function ownersStartingWith(prefix) {
  const whenEmpty = () =>
    prefix
      ? empty("search", "No owner’s id starts like this", "Ids are compared exactly, capitals included.")
      : empty("profile", "Nobody is remembered yet", firstSteps());
  return paged("owners", { prefix }, { row: (item) => ownerRow(ownerOf(item), item), whenEmpty });
}

function ownerRow(owner, totals) {
  const link = h("a.title", { href: addressOf({ view: "memories", owner }) }, stored(visibly(owner.name)));
  const active = totals?.last_active_at && h("span", "Last active ", time(totals.last_active_at));
  const about = facts(!mayWrite(owner) && badge("Read-only", "quiet"), label(owner.kind));
  return h(
    "div.row.opens.centred",
    avatar(owner),
    h("div.body", link, totals && facts(label(countOfRecords(totals)), active)),
    about,
  );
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
  const submit = ({ kind, name }) =>
    go({ view: "memories", owner: { kind, name: typedName(name, "The id") }, search: null });
  formDialog({ title: "New owner", fields, text: "Open", submit });
}
