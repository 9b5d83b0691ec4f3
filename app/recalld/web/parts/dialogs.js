// Modal dialogs. The browser keeps the focus inside, closes them on Escape and gives the focus back.

import { h, newId } from "../lib/dom.js";
import { button, form } from "./controls.js";

export function formDialog({ title, fields, text, look, submit }) {
  const cancel = button("Cancel", () => dialog.close());
  const submitAndClose = async (values) => {
    await submit(values);
    dialog.close();
  };
  const heading = h("h2", { id: newId() }, title);
  const attributes = { "aria-labelledby": heading.id, onclose: () => dialog.remove() };
  const dialog = h("dialog.dialog", attributes, heading, form(fields, { text, look, submit: submitAndClose, cancel }));
  // A stray Enter must not erase anything.
  cancel.autofocus = look === "danger" && !dialog.querySelector("[autofocus]");
  document.body.append(dialog);
  dialog.showModal();
}

export function confirmErasure({ title, quoted, consequence, fields, erase }) {
  const warning = h("p", consequence, " ", h("strong", "This cannot be undone."));
  formDialog({ title, fields: [quoted, warning, fields], text: "Erase", look: "danger", submit: erase });
}
