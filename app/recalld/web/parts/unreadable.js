// The notice that an owner's texts are in a language which the model cannot read.

import { get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { ownerFields } from "../lib/owners.js";

/** Stays empty if the stats cannot be had: the view beside it reports that failure. */
export function unreadableNotice(owner) {
  const region = h("div");
  get("stats", ownerFields(owner)).then(
    ({ unreadable: { advice } }) => advice && fill(region, h("p.failure", advice.replaceAll("`", ""))),
    () => {},
  );
  return region;
}
