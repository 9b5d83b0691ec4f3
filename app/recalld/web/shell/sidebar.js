// The owner at hand, and the ways to its views.

import { get, onChange } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { label } from "../lib/format.js";
import { ownerFields } from "../lib/owners.js";
import { addressOf } from "../lib/route.js";
import { boundOwners, mayWrite, session, signOut } from "../lib/session.js";
import { button } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { stored } from "../parts/text.js";
import { VIEWS } from "../views/index.js";
import { avatar } from "../views/owners.js";

const MOST_COUNTED = 20;

export const brand = () => h("div.brand", h("img", { src: "web/styles/logo.svg", alt: "" }), "recalld");

export function sidebar({ view, owner }, signal) {
  const links = owner && Object.keys(VIEWS).map((name) => viewLink(name, name === view, owner, signal));
  const tenant = h("span.tenant", "Tenant: ", stored(session.grant.tenant));
  return [
    brand(),
    owner && ownerSwitch(owner),
    owner && h("nav", { "aria-label": "Views" }, links),
    h("div.account", tenant, button(null, leave, { icon: "signOut", name: "Sign out", look: "plain" })),
  ];
}

function leave() {
  history.replaceState(null, "", location.pathname);
  signOut();
}

function ownerSwitch(owner) {
  const about = `${label(owner.kind)}${mayWrite(owner) ? "" : " · read-only"}`;
  const content = [avatar(owner), h("span.who", h("strong", stored(owner.name)), h("small", about))];
  const [only, ...others] = boundOwners();
  if (!others.length && only?.kind === owner.kind && only.name === owner.name) return h("div.owner", content);
  const href = addressOf({ view: "owners" });
  return h("a.owner", { href }, content, icon("switch"), h("span.unseen", "Choose another owner"));
}

function viewLink(view, current, owner, signal) {
  const attributes = { href: addressOf({ view, owner }), "aria-current": current && "page" };
  return h("a", attributes, icon(view), VIEWS[view].title, view === "disputes" && disputeCount(owner, signal));
}

function disputeCount(owner, signal) {
  const counter = h("span.counter", { title: "Memories in dispute" });
  const show = ({ items, next_cursor }) => (counter.textContent = `${items.length || ""}${next_cursor ? "+" : ""}`);
  // The view beside it reports a failure; here the count only goes.
  const update = () =>
    get("memories", { ...ownerFields(owner), disputed: true, limit: MOST_COUNTED }).then(show, () =>
      show({ items: [] }),
    );
  onChange(signal, update);
  update();
  return counter;
}
