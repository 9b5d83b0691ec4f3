// Bringing a file in, taking everything out, and erasing everything.

import { remove, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { countOfRecords } from "../lib/format.js";
import { ownerFields, visibly } from "../lib/owners.js";
import { go } from "../lib/route.js";
import { isOwn, mayControl, mayWrite, session, signOut } from "../lib/session.js";
import { button, field } from "../parts/controls.js";
import { confirmErasure } from "../parts/dialogs.js";
import { importFile } from "../parts/importing.js";
import { notify } from "../parts/notices.js";
import { card, heading, quote } from "../parts/text.js";

const DOWNLOAD_MILLISECONDS = 60_000;
const LAST_LINE = /\{"kind": ?"end"[^\n]*\}\s*$/;
const LAST_LINE_BYTES = 1000;

export function dataView({ owner }) {
  const upload = button("Import a file", () => importFile(owner), { icon: "upload" });
  const download = button("Download export", () => exportOwner(owner), { icon: "download" });
  const erase = mayControl(owner)
    ? h(
        "div.actions",
        button("Erase everything", () => eraseOwner(owner), { icon: "erase", look: "danger" }),
      )
    : h("p.hint", `This key may not erase this ${owner.kind}.`);
  return [
    heading("Import, export, erase", `Everything that is stored for this ${owner.kind}.`),
    mayWrite(owner) &&
      card(
        "Import",
        h(
          "p",
          `Past chats, or an export of recalld or mem0, become this ${owner.kind}’s. Importing twice adds nothing.`,
        ),
        h("div.actions", upload),
      ),
    card(
      "Export",
      h("p", "Memories, events, documents and their history in one JSON Lines file, which an import reads back."),
      h("div.actions", download),
    ),
    card("Erase", h("p", whatGoes(owner)), erase),
  ];
}

function whatGoes(owner) {
  const ofUser = owner.kind === "user" ? ", and so do this user’s keys and what they wrote in spaces" : "";
  return `Every memory, event and document goes with all that was derived from it${ofUser}.`;
}

/** A plain link cannot carry the key in a header, so the file is fetched first. */
async function exportOwner(owner) {
  const response = await send("GET", "export", { parameters: ownerFields(owner) });
  const file = await response.blob().catch(() => null);
  // A proxy may end a broken stream as if it were whole.
  const isWhole = file && LAST_LINE.test(await file.slice(-LAST_LINE_BYTES).text());
  if (!isWhole) throw new Error("The download was cut off, so nothing was saved. Try again.");
  const href = URL.createObjectURL(file);
  h("a", { href, download: `recalld-${owner.name.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 60)}.jsonl` }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MILLISECONDS);
}

function eraseOwner(owner) {
  const erase = async ({ word }) => {
    if (word.trim().toLowerCase() !== "erase") throw new Error("Type the word “erase” to confirm.");
    const message = `Erased ${countOfRecords(await remove("owners", ownerFields(owner)))}.`;
    if (session.key && isOwn(owner)) return signOut(`${message} This key was revoked with them.`);
    notify(owner, message);
    return () => go({ view: "memories", memory: null });
  };
  confirmErasure({
    title: `Erase everything of this ${owner.kind}?`,
    quoted: quote(visibly(owner.name)),
    consequence: whatGoes(owner),
    fields: field("Type “erase” to confirm", h("input", { name: "word", autocomplete: "off", autofocus: true })),
    erase,
  });
}
