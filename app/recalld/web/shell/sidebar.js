// The owner at hand, and the ways to its views.

import { onChange } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { label } from "../lib/format.js";
import { isSame, ownerFields, visibly } from "../lib/owners.js";
import { addressOf } from "../lib/route.js";
import { boundOwners, mayWrite, session, signOut } from "../lib/session.js";
import { readDisputes } from "../memory/disputes.js";
import { button } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { stored } from "../parts/text.js";
import { VIEWS } from "../views/index.js";
import { avatar } from "../views/owners.js";

const MOST_COUNTED = 99;

export const brand = () => h("div.brand", h("img", { src: "web/styles/logo.svg", alt: "" }), h("span", "recalld"));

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
  const content = [avatar(owner), h("span.who", h("strong", stored(visibly(owner.name))), h("small", about))];
  const [only, ...others] = boundOwners();
  if (!others.length && isSame(only, owner)) return h("div.owner", content);
  const href = addressOf({ view: "owners" });
  return h("a.owner", { href }, content, icon("switch"), h("span.unseen", "Choose another owner"));
}

function viewLink(view, current, owner, signal) {
  const attributes = { href: addressOf({ view, owner }), "aria-current": current && "page" };
  return h("a", attributes, icon(view), VIEWS[view].title, view === "disputes" && disputeCount(owner, signal));
}

function disputeCount(owner, signal) {
  const counter = h("span.counter", { title: "Open disputes" });
  const show = ({ items, next_cursor }) => (counter.textContent = `${items.length || ""}${next_cursor ? "+" : ""}`);
  let latest = 0;
  const update = async () => {
    const turn = ++latest;
    // The view beside it reports a failure; here the count only goes.
    const page = await readDisputes(ownerFields(owner), { limit: MOST_COUNTED }).catch(() => ({ items: [] }));
    if (turn === latest) show(page);
  };
  onChange(signal, update);
  update();
  return counter;
}
