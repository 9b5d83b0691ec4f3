"""What memory holds after months of chat: each marked life is sent to one store, and its memories are checked."""

import argparse
from collections import defaultdict
from functools import partial
from pathlib import Path

from bench.cases import share
from bench.datasets import lives
from bench.recall import load_chats, not_yet_stored
from bench.report import print_table
from bench.systems import ours
from recalld.text.terms import terms

CURRENT = ("candidate", "active", "dormant")
LEAST_OVERLAP = 0.6
"""The share of a marked span's terms that a memory must have to state it."""


def live(system, life):
    """Send a life, unless it is stored. Return its memories by the position of the messages that they came from."""
    load_chats(system, not_yet_stored(system, [lives.as_chat(life)]))
    listing = partial(system.client.get, user_id=life.name, limit=500)
    turns = {event["id"]: event["external_id"] for event in listing("/v1/events")["items"]}
    found = defaultdict(list)
    for memory in listing("/v1/memories", status="all")["items"]:
        sources = [{"external_id": turns[source]} for source in memory["source_ids"]]
        for turn in filter(None, ours.origins(memory | {"kind": "memory", "sources": sources})):
            found[int(turn)].append(memory)
    return found


def stating(words, memories, least=LEAST_OVERLAP):
    """Return the memories that state these words, alone or between them."""
    wanted = set(terms(words)) or {words.lower()}
    shared = [wanted & {*terms(each["text"]), *each["text"].lower().split()} for each in memories]
    if len(set().union(*shared)) < least * len(wanted):
        return []
    most = max(map(len, shared))
    return [memory for memory, own in zip(memories, shared, strict=True) if len(own) == most]


def outcomes(life, found):
    """Yield the name of a measure, whether it applies, and the words concerned."""
    for fact in life.facts.values():
        words = life.messages[fact.message].text[slice(*fact.span)]
        # Capture writes "tomorrow" as a date, so half of the words are enough.
        memories = stating(words, found[fact.message], 0.5)
        current = [each for each in memories if each["status"] in CURRENT]
        is_lasting = fact.type not in ("plan", "happening") and "passing" not in fact.flags and not fact.until
        if fact.retired_by is not None:
            yield "Facts that ended and are still current", bool(current), words
            if memories:
                yield "Changes caught", not current, words
        elif is_lasting:
            yield "Lasting facts among the current memories", bool(current), words
            yield "True facts retired", any(each["status"] == "superseded" for each in memories) and not current, words
            yield "True facts disputed", any(each["disputed_with"] for each in current), words
            if fact.type == "safety" and life.messages[fact.message].role != "memory":
                yield "Safety facts pinned", any(each["pinned"] for each in current), words
                if any(attribute == "allergy" for attribute, _ in fact.values):
                    yield "Allergies pinned", any(each["pinned"] for each in current), words
    for position, message in enumerate(life.messages):
        spans = [message.text[slice(*fact.span)] for fact in message.facts]
        marked = {each["id"] for words in spans for each in stating(words, found[position], 0.3)}
        unmarked = [each for each in found[position] if each["id"] not in marked]
        for span in message.traps:
            trap = set(terms(words := message.text[slice(*span)]))
            yield "Traps stored as facts", any(trap & set(terms(each["text"])) for each in unmarked), words
        for each in found[position]:
            yield "Memories that match a marked fact", each["id"] in marked, each["text"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=["fit", "report"], default="report")
    parser.add_argument("--cases", type=Path, help="a file to which to write every outcome")
    parser.add_argument("--store", type=Path, help="a data folder to keep and use again")
    arguments = parser.parse_args()
    with ours.start(arguments.store) as system:
        rows = [row for life in lives.load(arguments.half) for row in outcomes(life, live(system, life))]
    if arguments.cases:
        arguments.cases.write_text("".join(f"{row}\n" for row in sorted(rows)), encoding="utf-8")
    names = dict.fromkeys(name for name, _, _ in rows)
    print_table("Lives", [{"measure": name} | share(row[1] for row in rows if row[0] == name) for name in names])


if __name__ == "__main__":
    main()
