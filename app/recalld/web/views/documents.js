// Uploading, reading and erasing documents.

import { path, remove, write } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, excerpt, number } from "../lib/format.js";
import { ownerFields } from "../lib/owners.js";
import { currentRoute } from "../lib/route.js";
import { mayWrite } from "../lib/session.js";
import { button, fileButton } from "../parts/controls.js";
import { confirmErasure } from "../parts/dialogs.js";
import { filterFields, scopeFilter, searchBox, toolbar } from "../parts/filters.js";
import { empty, filtered, live, paged } from "../parts/loading.js";
import { aboutSecrets, notify, notifyOfFailure } from "../parts/notices.js";
import { reportErasure } from "../parts/outcomes.js";
import { badge, facts, heading, progress, quote, scopeBadge, stored, time } from "../parts/text.js";

const POLL_MILLISECONDS = 1000;

export function documentsView({ owner, signal }) {
  const refusals = h("div", { role: "alert" });
  const upload = (files, fields) => uploadAll(files, owner, fields, refusals);
  const row = (each) => documentRow(each, owner, upload, signal);
  const list = filtered(signal, (route) => {
    const title = route.search || route.scope || route.unscoped ? "No document fits this filter" : "No documents yet";
    const whenEmpty = () => empty("documents", title, "Queries find their passages beside the memories.");
    return paged("documents", { ...filterFields(route), prefix: route.search }, { row, whenEmpty });
  });
  const poll = setInterval(() => !list.ariaBusy && list.querySelector("progress") && list.reload(), POLL_MILLISECONDS);
  signal.addEventListener("abort", () => clearInterval(poll));
  const add = (files) => upload(files, { scope: currentRoute().scope });
  return [
    heading(
      "Documents",
      "Text, PDF, Word, spreadsheets, slides and more. The same name replaces a document.",
      mayWrite(owner) && fileButton("Upload", add, { multiple: true, look: "primary" }),
    ),
    toolbar(searchBox("Find by the start of a name"), scopeFilter(owner, signal)),
    refusals,
    list,
  ];
}

/** A file that is refused does not hold up the others. */
async function uploadAll(files, owner, fields, refusals) {
  refusals.replaceChildren();
  for (const file of files) {
    const body = new FormData();
    // The name has a field of its own, as browsers escape the quotes in a file's name.
    const given = Object.entries({ ...ownerFields(owner), name: file.name, ...fields, file });
    for (const [name, value] of given) if (value) body.append(name, value);
    await write("POST", "documents", { body }).then(
      ({ status, reply }) => notify(owner, stored(reply.name), uploaded(status, reply), aboutSecrets(reply)),
      (error) => {
        const cause = error.status ? ` was not stored. ${error.message}` : `: ${error.message}`;
        if (refusals.isConnected) refusals.append(h("p.failure", h("strong", stored(file.name)), cause));
        else notifyOfFailure(new Error(file.name + cause), { owner, lasting: true });
      },
    );
  }
}

function uploaded(status, { version }) {
  if (status === 200) return " is unchanged.";
  if (status === 202) return " is being read.";
  return version > 1 ? ` was replaced by version ${version}.` : " was stored.";
}

function documentRow(file, owner, upload, signal) {
  const about = facts(
    file.status === "failed" && badge("Failed", "bad"),
    scopeBadge(file),
    file.version > 0 && [`Version ${file.version}`, count(file.passages, "passage")],
    time(file.updated_at),
  );
  const body = h(
    "div.body",
    h("p.title", stored(file.name)),
    about,
    file.status === "processing" && reading(file.progress),
    file.error && h("p.failure", file.error),
    file.warnings.map((warning) => h("p.hint", warning)),
    file.version > 0 && passages(file, signal),
  );
  const { name, scope } = file;
  const replace = fileButton(null, (files) => upload(files, { name, scope }), {
    name: `Replace ${name}`,
    look: "plain",
  });
  const erase = button(null, () => eraseDocument(file, owner), { icon: "erase", name: `Erase ${name}`, look: "plain" });
  return h("div.row", body, mayWrite(owner) && h("div.actions", replace, erase));
}

const reading = (amounts) =>
  progress(amounts ? `Reading: ${number(amounts.done)} of ${count(amounts.total, "passage")}` : "Reading", amounts);

function passages(file, signal) {
  const row = (each) =>
    h(
      "div.row",
      h("div.body", h("p", stored(each.text)), facts(each.heading, each.page && `Page ${each.page}`, each.location)),
    );
  const whenEmpty = () => h("p.hint", "It has no passages.");
  const ontoggle = () => {
    if (details.childElementCount === 1)
      details.append(live(signal, paged(path`documents/${file.id}/passages`, {}, { row, whenEmpty })));
  };
  const details = h("details", { ontoggle }, h("summary", { "data-focus": file.id }, "Passages"));
  return details;
}

function eraseDocument(file, owner) {
  confirmErasure({
    title: "Erase this document?",
    quoted: quote(excerpt(file.name)),
    consequence: "Every version of it goes, with all its passages.",
    erase: async () => reportErasure(owner, await remove(path`documents/${file.id}`)),
  });
}
