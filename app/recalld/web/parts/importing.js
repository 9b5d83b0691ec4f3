// The dialog that imports a file, with its progress.

import { postFile } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, countOfRecords, number } from "../lib/format.js";
import { ownerFields } from "../lib/owners.js";
import { field, typedName } from "./controls.js";
import { formDialog } from "./dialogs.js";
import { aboutSecrets, notify } from "./notices.js";
import { progress, stored } from "./text.js";

/** Without an owner, the file's own owners are kept, unless the reader names a user. */
export function importFile(owner) {
  const status = h("div");
  const fields = [
    field(
      "File",
      h("input", { name: "file", type: "file", required: true }),
      "An export of recalld, mem0 or a chat app.",
    ),
    !owner &&
      field("User (optional)", h("input", { name: "user" }), "Whose it becomes. A chat app’s export names nobody."),
    h(
      "details",
      h("summary", "If the file leaves something open"),
      field("From tenant", h("input", { name: "from_tenant" }), "For an export of another tenant: that tenant’s name."),
    ),
    status,
  ];
  const submit = async ({ file, user, ...answers }) => {
    const target = owner ? ownerFields(owner) : { user_id: typedName(user, "The user", { optional: true }) };
    const parameters = { ...target, ...answers, progress: true };
    const imported = await postFile("import", parameters, file, reporting(status)).finally(() => fill(status));
    if ("done" in imported) throw new Error("The service stopped answering. Import it again: nothing is stored twice.");
    notify(owner, stored(file.name), ": ", summary(imported));
  };
  formDialog({ title: "Import a file", fields, text: "Import", submit });
}

function reporting(status) {
  const show = (...parts) => fill(status, progress(...parts));
  show("Sending the file");
  return {
    onSent: (done, total) => (done < total ? show("Sending the file", { done, total }) : show("Checking the file")),
    onLine: ({ done, total }) =>
      done < total ? show(`Read ${number(done)} of ${count(total, "record")}`, { done, total }) : show("Storing"),
  };
}

function summary(imported) {
  const { skipped, erased, unwritable_space_ids: spaces, warnings = [] } = imported;
  return [
    `imported ${countOfRecords(imported)}.`,
    skipped > 0 && ` ${count(skipped, "record was", "records were")} stored already.`,
    erased > 0 && ` ${count(erased, "record was", "records were")} erased before, and left out.`,
    spaces.length > 0 && [" Left out, as this key may not write there: ", stored(spaces.join(", ")), "."],
    aboutSecrets(imported),
    warnings.map((warning) => [" ", stored(warning)]),
  ];
}
