"""What memory holds after months of chat: each marked life is sent to one store, and its memories are checked."""

import argparse
from collections import defaultdict
from datetime import UTC, datetime, time, timedelta
from itertools import groupby
from pathlib import Path

from bench.cases import share
from bench.report import print_table
from bench.service import serve
from recalld.text.terms import terms
from training import marks

LIVES = Path(marks.__file__).with_name("lives")
CURRENT = ("candidate", "active", "dormant")
LEAST_OVERLAP = 0.6
"""The share of a marked span's terms that a memory must have to state it."""


def chosen_lives(half):
    """Return the held-out lives for the report, or each sixteenth of the others, which training leaves out."""
    batches = {each.name: marks.read_batch(each) for each in sorted(LIVES.iterdir()) if each.is_dir()}
    if half == "report":
        return [life for name, batch in batches.items() if name.startswith("held_out") for life in batch]
    return [life for name, batch in batches.items() if not name.startswith("held_out") for life in batch[15::16]]


def live(client, life):
    """Send a life chat by chat. Return its memories by the position of the messages that they came from."""
    positions = {}
    for chat, messages in groupby(enumerate(life.messages), key=lambda each: each[1].chat):
        for position, message in messages:
            at = datetime.combine(message.day, time(9), UTC) + timedelta(minutes=position)
            fields = {"user_id": life.name, "session_id": str(chat)}
            if message.role == "memory":
                client.post("/v1/consolidations", {"user_id": life.name})
                stored = client.post("/v1/memories", fields | {"text": message.text, "occurred_at": at.isoformat()})
            else:
                sent = {"role": message.role, "content": message.text, "name": message.speaker}
                reply = client.post("/v1/events", fields | {"messages": [sent | {"occurred_at": at.isoformat()}]})
                stored = reply["events"][0]
            positions.setdefault(stored["id"], []).append(position)
        client.post("/v1/consolidations", {"user_id": life.name})
    found = defaultdict(list)
    for memory in client.get("/v1/memories", user_id=life.name, status="all", limit=500)["items"]:
        for source in (memory["id"], *memory["source_ids"]):
            for position in positions.get(source, ()):
                found[position].append(memory)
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
        elif is_lasting:
            yield "Lasting facts among the current memories", bool(current), words
            yield "True facts retired", any(each["status"] == "superseded" for each in memories) and not current, words
            yield "True facts disputed", any(each["disputed_with"] for each in current), words
            if fact.type == "safety" and life.messages[fact.message].role != "memory":
                yield "Safety facts pinned", any(each["pinned"] for each in current), words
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
    arguments = parser.parse_args()
    with serve() as service:
        rows = [row for life in chosen_lives(arguments.half) for row in outcomes(life, live(service.client, life))]
    if arguments.cases:
        arguments.cases.write_text("".join(f"{row}\n" for row in sorted(rows)), encoding="utf-8")
    names = dict.fromkeys(name for name, _, _ in rows)
    print_table("Lives", [{"measure": name} | share(row[1] for row in rows if row[0] == name) for name in names])


if __name__ == "__main__":
    main()
