// The service's reasons, in plain words.

import { h } from "../lib/dom.js";
import { decimal, label } from "../lib/format.js";

const NEGLIGIBLE = 0.005;
const LINES = {
  pinned: "It is pinned, so it is part of every context.",
  relevant: "It bears on the question.",
  later: "It came later, and may have changed another of these lines.",
  neighbour: "It is the question or the answer that goes with another of these lines.",
  profile: "The question calls for an overview, and this is one of the main facts.",
  last_chat: "The question goes back to the last chat, and this is from it.",
  upcoming: "The question looks ahead, and this is still to come.",
};
/** What the ranker weighs. */
const SIGNALS = {
  meaning: "Is close in meaning",
  terms: "Has the question’s words",
  words: "Has related words",
  neighbours: { event: "Matches, with the turns round it", other: "Matches as a whole" },
  session: { event: "Its chat is on the topic", passage: "Its document is on the topic", other: "Is on the topic" },
  speaker: "Who said it",
  time: "Its time fits the question",
  record: "Its kind, length and detail",
};
/** What changes a score afterwards: the words for a rise, and for a fall. */
const STEPS = {
  lesson: ["Feedback called it the right answer to this question.", "Feedback called it wrong for this question."],
  row: ["The question names this row of a table."],
  graph: ["It is about someone whom the question only describes."],
  current: ["It replaced a fact that matches the question.", "It did not hold yet at that time."],
  outdated: ["It held at that time.", "It is outdated, so it stands below what holds."],
  dispute: ["It is in dispute with another result.", "It stands below the memory that it is in dispute with."],
  scope: ["It is from a chosen scope, which comes before what is general.", "A chosen scope says otherwise."],
  folded: ["A memory and the message that it came from share this place."],
  strength: ["It is fresher than a like memory.", "It has faded, and a fresher memory fits as well."],
  person: ["It is about somebody else."],
  weight: ["Feedback or repeats have raised its weight.", "Its weight or confidence is low."],
};
const DECISIVE = ["lesson", "graph", "current", "dispute", "scope"];

export function lineReason({ reason, explain }) {
  const step = reason === "relevant" && DECISIVE.find((name) => explain?.[name] >= NEGLIGIBLE);
  return step ? STEPS[step][0] : LINES[reason];
}

export function signals({ explain, kind, relevance }) {
  const given = Object.entries(explain ?? {}).filter(([, value]) => Math.abs(value) >= NEGLIGIBLE);
  const { weighed = [], steps = [] } = Object.groupBy(given, ([name]) => (name in STEPS ? "steps" : "weighed"));
  const largest = Math.max(...weighed.map(([, value]) => Math.abs(value)));
  const row = ([name, value]) =>
    h(
      "li",
      { "data-against": value < 0, vars: { share: Math.abs(value) / largest } },
      h("span", SIGNALS[name]?.[kind] ?? SIGNALS[name]?.other ?? SIGNALS[name] ?? label(name)),
      h("span.swing"),
      h("span", `${value < 0 ? "−" : "+"}${decimal(Math.abs(value))}`),
    );
  const scale = weighed.length > 0 && " Compare a bar with the same bar of another result; alone it says little.";
  return [
    steps.map(([name, value]) => h("p.reason", STEPS[name].at(value > 0 ? 0 : -1))),
    h("ul.signals", weighed.sort(([, first], [, second]) => second - first).map(row)),
    h("p.hint", `Relevance ${decimal(relevance)} of 1.`, scale),
  ];
}
