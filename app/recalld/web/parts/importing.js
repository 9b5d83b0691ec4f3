// The dialog that imports a file, with its progress.

import { postFile } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, countOfRecords, number } from "../lib/format.js";
import { ownerFields } from "../lib/owners.js";
import { checkbox, field, options, typedName } from "./controls.js";
import { formDialog } from "./dialogs.js";
import { aboutSecrets, notify } from "./notices.js";
import { progress, stored } from "./text.js";

const READ =
  "An export of recalld, mem0, ChatGPT, Claude, Claude Code, Open WebUI, LibreChat, WhatsApp, Telegram or Slack. It may be a zip.";
const DATE_ORDERS = [
  ["", "As the file shows"],
  ["dmy", "Day first (dmy)"],
  ["mdy", "Month first (mdy)"],
  ["ymd", "Year first (ymd)"],
];

/** Without an owner, the file's own owners are kept, unless the reader names a user. */
export function importFile(owner) {
  const [status, questions] = [h("div"), openQuestions()];
  const fields = [
    field("File", h("input", { name: "file", type: "file", required: true }), READ),
    !owner &&
      field("User (optional)", h("input", { name: "user" }), "Whose it becomes. A chat app’s export names nobody."),
    questions,
    status,
  ];
  const submit = async ({ file, user, ...answers }) => {
    const target = owner ? ownerFields(owner) : { user_id: typedName(user, "The user", { optional: true }) };
    const typed = Object.entries(answers).map(([name, value]) => [name, value.trim()]);
    const parameters = { ...target, ...Object.fromEntries(typed), filename: file.name, progress: true };
    try {
      const imported = await postFile("import", parameters, file, reporting(status));
      if ("done" in imported)
        throw new Error("The service stopped answering. Import it again: nothing is stored twice.");
      notify(owner, stored(file.name), ": ", summary(imported));
    } catch (error) {
      questions.open ||= Object.keys(answers).some((name) => error.message.includes(name));
      throw error;
    } finally {
      fill(status);
    }
  };
  formDialog({ title: "Import a file", fields, text: "Import", submit });
}

/** It opens by itself when the service asks for one of these. */
function openQuestions() {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  return h(
    "details",
    h("summary", "If the file leaves something open"),
    h(
      "div.columns",
      field("Speaker", h("input", { name: "speaker" }), "In a chat among people, the one who is this user."),
      checkbox("None of the speakers is this user", { name: "keep_speakers", value: "true" }),
      field("Date order", h("select", { name: "date_order" }, options(DATE_ORDERS))),
      field("Time zone", h("input", { name: "timezone", value: zone })),
      field("From tenant", h("input", { name: "from_tenant" }), "For another tenant’s export."),
      field("Scope", h("input", { name: "scope" }), "For what has none in the file."),
    ),
  );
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
  const { skipped, erased, unwritable_space_ids: spaces, warnings } = imported;
  return [
    `imported ${countOfRecords(imported)}.`,
    skipped > 0 && ` ${count(skipped, "record was", "records were")} stored already.`,
    erased > 0 && ` ${count(erased, "record was", "records were")} erased before, and left out.`,
    spaces.length > 0 && [" Left out, as this key may not write there: ", stored(spaces.join(", ")), "."],
    aboutSecrets(imported),
    warnings.map((warning) => [" ", stored(warning)]),
  ];
}
