import { Problem, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { keep } from "../lib/session.js";
import { field, form } from "../parts/controls.js";
import { brand } from "./sidebar.js";

const FITS_A_HEADER = /^[ -~]+$/;

export function signInScreen(reason, enter) {
  const submit = async (values) => {
    const key = values.key.trim();
    keep(key, await grantOf(key));
    enter();
  };
  const input = h("input", { name: "key", type: "password", required: true, autocomplete: "off", spellcheck: "false" });
  const hint = [h("code", "recalld keys show"), " gives the admin key. A key stays in this tab until you close it."];
  const keyForm = form(field("API key", input, hint), { text: "Open", submit });
  keyForm.querySelector(".failure").textContent = reason ?? "";
  const lead = h("p.hint", "See what your chatbot remembers, why it believes it, and put it right.");
  return h("main.sign-in", brand(), h("div.card", h("h1", "Open the memory page"), lead, keyForm));
}

async function grantOf(key) {
  const unknown = new Problem(
    "This key is unknown or revoked, or has expired. Check that you copied all of it and nothing else.",
  );
  if (!FITS_A_HEADER.test(key)) throw unknown;
  const response = await send("GET", "keys/current", { key }).catch((error) => {
    throw error.status === 401 ? unknown : error;
  });
  return response.json();
}
