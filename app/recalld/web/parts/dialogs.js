// Modal dialogs. The browser keeps the focus inside, closes them on Escape and gives the focus back.

import { h, newId } from "../lib/dom.js";
import { currentRoute } from "../lib/route.js";
import { button, form } from "./controls.js";
import { notifyOfFailure } from "./notices.js";

/**
 * A dialog belongs to the address at which it was opened, and closes when that changes. `submit` may give a function,
 * which is called unless the reader has left meanwhile.
 */
export function formDialog({ title, fields, text, look, submit, cancelText = "Cancel" }) {
  const [address, { owner }, open] = [location.hash, currentRoute(), new AbortController()];
  const cancel = button(cancelText, () => dialog.close());
  const underWay = h("p.hint", { hidden: true }, "Under way. It can no longer be cancelled.");
  const setBusy = (busy) => {
    [cancel.hidden, underWay.hidden] = [busy, !busy];
    dialog.setAttribute("closedby", busy ? "none" : "closerequest");
  };
  const submitAndClose = async (values) => {
    setBusy(true);
    try {
      const afterwards = await submit(values);
      if (!dialog.open) return;
      dialog.close();
      afterwards?.();
    } catch (error) {
      if (dialog.open) throw error;
      notifyOfFailure(error, { owner, lasting: true });
    } finally {
      setBusy(false);
    }
  };
  const heading = h("h2", { id: newId() }, title);
  const attributes = {
    "aria-labelledby": heading.id,
    // For browsers that do not know `closedby`.
    oncancel: (event) => cancel.hidden && event.preventDefault(),
    onclose: () => {
      open.abort();
      dialog.remove();
    },
  };
  const content = form(fields, { text, look, submit: submitAndClose, cancel: [underWay, cancel] });
  const dialog = h("dialog.dialog", attributes, heading, content);
  addEventListener("hashchange", () => location.hash !== address && dialog.close(), { signal: open.signal });
  // A stray Enter must not erase anything.
  cancel.autofocus = look === "danger" && !dialog.querySelector("[autofocus]");
  document.body.append(dialog);
  dialog.showModal();
}

export function confirmErasure({ title, quoted, consequence, fields, erase }) {
  const warning = h("p", consequence, " ", h("strong", "This cannot be undone."));
  formDialog({ title, fields: [quoted, warning, fields], text: "Erase", look: "danger", submit: erase });
}
