"""Changing facts in public chats: Memora's changed and withdrawn preferences, and LongMemEval's knowledge updates."""

from collections import Counter, defaultdict

from bench.datasets import longmemeval, memora
from bench.report import data_parser, print_table
from bench.service import serve


def store(client, owner, turns):
    for session_id in dict.fromkeys(turn.session_id for turn in turns):
        session = [turn for turn in turns if turn.session_id == session_id]
        messages = [turn.message() | {"external_id": turn.id} for turn in session]
        client.post("/v1/events", {"user_id": owner, "session_id": session_id, "messages": messages})
    client.post("/v1/consolidations", {"user_id": owner})


def memories(client, owner, **filters):
    return client.get("/v1/memories", user_id=owner, limit=500, **filters)["items"]


def preference_changes(persona):
    """Each update or deletion, with the session that last spoke of the same item."""
    last = {}
    for session in (each for each in persona.sessions if each.type == "preference"):
        item = str(session.details["item"])
        old_item = str(session.details.get("old_item") or item)
        if session.operation != "add" and old_item in last:
            yield last[old_item], session, old_item
        last[item] = session


def memora_outcome(client, owner, before, after, item):
    store(client, owner, before.turns)
    old = {each["id"] for each in memories(client, owner) if item.lower() in each["text"].lower()}
    store(client, owner, after.turns)
    left = [each for each in memories(client, owner) if each["id"] in old]
    if not old:
        return "old fact not captured"
    if len(left) < len(old):
        return "superseded"
    return "disputed" if any(each["disputed_with"] for each in left) else "both stay"


def measure_memora(client, personas):
    counts = defaultdict(Counter)
    for persona in personas:
        for before, after, item in preference_changes(persona):
            counts[after.operation][memora_outcome(client, f"{persona.id}-{after.id}", before, after, item)] += 1
    outcomes = ("superseded", "disputed", "both stay", "old fact not captured")
    return [
        {"operation": name, "cases": count.total()}
        | {f"{each} %": 100 * count[each] / count.total() for each in outcomes}
        for name, count in counts.items()
    ]


def update_outcome(client, chat, question):
    store(client, chat.id, [turn for turn in chat.turns if turn.session_id in question.evidence_sessions])
    evidence = [turn for turn in chat.turns if turn.id in question.evidence]
    newer = {turn.id for turn in evidence if turn.session_id == evidence[-1].session_id}
    results = client.post("/v1/queries", {"user_id": chat.id, "text": question.text})["results"]
    turns = [source["external_id"] for each in results for source in [each, *each["sources"]]]
    first = next((turn for turn in turns if turn in question.evidence), None)
    events = client.get("/v1/events", user_id=chat.id, limit=500)["items"]
    older = {each["id"] for each in events if each["external_id"] in question.evidence - newer}
    retired = any(older & set(each["source_ids"]) for each in memories(client, chat.id, status="superseded"))
    return Counter({"newer evidence first": first in newer, "older evidence superseded": retired})


def measure_longmemeval(client, chats):
    asked = [(chat, each) for chat in chats for each in chat.questions if each.category == "knowledge-update"]
    total = sum((update_outcome(client, chat, question) for chat, question in asked), Counter())
    names = ("newer evidence first", "older evidence superseded")
    return [{"questions": len(asked)} | {f"{name} %": 100 * total[name] / len(asked) for name in names}]


def main():
    arguments = data_parser(__doc__).parse_args()
    with serve() as service:
        print_table("Memora", measure_memora(service.client, memora.load(arguments.data, arguments.half)))
        print_table(
            "LongMemEval", measure_longmemeval(service.client, longmemeval.load(arguments.data, arguments.half))
        )


if __name__ == "__main__":
    main()
