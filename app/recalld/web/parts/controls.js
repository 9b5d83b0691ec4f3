// Buttons and form fields.

import { h, newId } from "../lib/dom.js";
import { icon } from "./icons.js";
import { notifyOfFailure } from "./notices.js";

/** `look` is "primary", "danger" or "plain". `name` stands for the label where only the icon shows. */
export function button(text, action, { icon: iconName, look, name, focus = name ?? text } = {}) {
  const onclick = () => whileBusy(element, action).catch(notifyOfFailure);
  const attributes = {
    type: "button",
    "data-look": look,
    "data-focus": focus,
    "aria-label": name,
    title: name,
    onclick,
  };
  const element = h("button.button", attributes, iconName && icon(iconName), text);
  return element;
}

/** Ignores further presses until the action ends. Unlike `disabled`, this keeps the focus. */
async function whileBusy(control, action) {
  if (control.ariaDisabled) return;
  control.ariaDisabled = "true";
  try {
    await action();
  } finally {
    control.ariaDisabled = null;
  }
}

/** `submit` gets the values by name. What it throws shows in the form, which keeps what was typed. */
export function form(fields, { text, look = "primary", submit, cancel }) {
  const failure = h("p.failure", { role: "alert" });
  const send = h("button.button", { "data-look": look }, text);
  const onsubmit = (event) => {
    event.preventDefault();
    failure.textContent = "";
    const values = Object.fromEntries(new FormData(event.target));
    whileBusy(send, () => submit(values)).catch((error) => (failure.textContent = error.message));
  };
  return h("form.form", { onsubmit }, fields, failure, h("div.actions", cancel, send));
}

export function field(text, control, hint) {
  control.id = newId();
  return h("div.field", h("label", { for: control.id }, text), control, describe(control, hint));
}

export function checkbox(text, attributes, hint) {
  const control = h("input", { type: "checkbox", id: newId(), ...attributes });
  return h("div.checkbox", control, h("label", { for: control.id }, text), describe(control, hint));
}

function describe(control, hint) {
  if (!hint) return null;
  const id = newId();
  control.setAttribute("aria-describedby", id);
  return h("p.hint", { id }, hint);
}

export const options = (pairs) => pairs.map(([value, text]) => h("option", { value }, text));

/** A name that was typed into a form, without the blanks round it. An optional one that is blank is null. */
export function typedName(value, what, { optional = false } = {}) {
  const name = value.trim();
  if (!name && !optional) throw new Error(`${what} must not be blank.`);
  if (/^\p{C}|\p{C}$/u.test(name)) throw new Error(`${what} has a character that does not show. Retype it.`);
  return name || null;
}

/** A button that opens the file chooser. `take` gets the files. */
export function fileButton(text, take, { multiple, ...looks }) {
  const onchange = () => {
    const files = [...input.files];
    input.value = "";
    whileBusy(shown, () => take(files)).catch(notifyOfFailure);
  };
  const input = h("input", { type: "file", hidden: true, multiple, onchange });
  const shown = button(text, () => input.click(), { icon: "upload", ...looks });
  return [shown, input];
}
