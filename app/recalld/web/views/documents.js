// Uploading, reading and erasing documents.

import { path, post, remove } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, excerpt, number } from "../lib/format.js";
import { ownerFields } from "../lib/owners.js";
import { mayWrite } from "../lib/session.js";
import { button, fileButton } from "../parts/controls.js";
import { confirmErasure } from "../parts/dialogs.js";
import { empty, live, paged } from "../parts/loading.js";
import { aboutSecrets, notify } from "../parts/notices.js";
import { badge, facts, heading, quote, stored, time } from "../parts/text.js";

const POLL_MILLISECONDS = 1000;

export function documentsView({ owner, signal }) {
  const whenEmpty = () => empty("documents", "No documents yet", "Queries find their passages beside the memories.");
  const row = (each) => documentRow(each, owner, signal);
  const list = live(signal, paged("documents", ownerFields(owner), { row, whenEmpty }));
  const poll = setInterval(() => !list.ariaBusy && list.querySelector("progress") && list.reload(), POLL_MILLISECONDS);
  signal.addEventListener("abort", () => clearInterval(poll));
  const refusals = h("div", { role: "alert" });
  const upload =
    mayWrite(owner) &&
    fileButton("Upload", { multiple: true }, (files) => uploadAll(files, owner, refusals), "primary");
  return [
    heading("Documents", "Text, Markdown, HTML, PDF or DOCX. The same name replaces a document.", upload),
    refusals,
    list,
  ];
}

/** A file that is refused does not hold up the others. */
async function uploadAll(files, owner, refusals) {
  refusals.replaceChildren();
  for (const file of files) {
    const body = new FormData();
    for (const [name, value] of Object.entries({ ...ownerFields(owner), file })) body.append(name, value);
    await post("documents", body).then(
      (reply) => notify(`Uploaded ${file.name}.${aboutSecrets(reply)}`),
      (error) => refusals.append(h("p.failure", h("strong", stored(file.name)), ` was not stored. ${error.message}`)),
    );
  }
}

function documentRow(file, owner, signal) {
  const about = facts(
    file.status === "failed" && badge("Failed", "bad"),
    file.version > 0 && [`Version ${file.version}`, count(file.passages, "passage")],
    time(file.updated_at),
  );
  const body = h(
    "div.body",
    h("p.title", stored(file.name)),
    about,
    file.status === "processing" && progress(file.progress),
    file.error && h("p.failure", file.error),
    file.warnings.map((warning) => h("p.hint", warning)),
    file.version > 0 && passages(file, signal),
  );
  const erase = button(null, () => eraseDocument(file), { icon: "erase", name: `Erase ${file.name}`, look: "plain" });
  return h("div.row", body, mayWrite(owner) && erase);
}

function progress(amounts) {
  const text = amounts ? `Reading: ${number(amounts.done)} of ${count(amounts.total, "passage")}` : "Reading";
  return h("label.hint", h("progress", { value: amounts?.done, max: amounts?.total }), " ", text);
}

function passages(file, signal) {
  const row = (each) =>
    h("div.row", h("div.body", h("p", stored(each.text)), facts(each.heading, each.page && `Page ${each.page}`)));
  const whenEmpty = () => h("p.hint", "It has no passages.");
  const ontoggle = () => {
    if (details.childElementCount === 1)
      details.append(live(signal, paged(path`documents/${file.id}/passages`, {}, { row, whenEmpty })));
  };
  const details = h("details", { ontoggle }, h("summary", { "data-focus": file.id }, "Passages"));
  return details;
}

function eraseDocument(file) {
  confirmErasure({
    title: "Erase this document?",
    quoted: quote(excerpt(file.name)),
    consequence: "Every version of it goes, with all its passages.",
    erase: () => remove(path`documents/${file.id}`).then(() => notify("Erased.")),
  });
}
