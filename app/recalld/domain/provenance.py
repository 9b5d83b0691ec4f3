"""Rebuilds a memory and its history without what an erased person or record gave it.

A memory starts with the words of its first assertion, and each later change is logged with its author or its source.
So taking something back is a replay of the log without it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from recalld.domain.records import Record
from recalld.domain.timeline import Assertion

INHERITED = "inherited"
"""The action by which a correction took fields from `other`, the record that it corrects."""
INHERITED_REASON = "It took the place of the record that it corrects."
NO_WORDS: dict[str, Any] = {"text": "", "keywords": [], "metadata": {}, "key": None, "type": None}

Fields = dict[str, Any]
Slot = tuple[str, str | None]
"""A field and, for keywords and metadata, one keyword or key in it."""
Delta = dict[Slot, Any]
"""The slots that a change set. One that it emptied has `_REMOVED`."""

_REMOVED = object()
# A memory's time and weight follow from assertions and votes, which are taken back by themselves.
_REPLAYED = frozenset({*NO_WORDS, "name", "scope", "namespace", "session_id", "confidence", "pinned", "expires_at"})


@dataclass(frozen=True, slots=True)
class Change:
    """An entry in a record's history."""

    record: int
    at: float
    action: str
    reason: str
    other: int | None = None
    author: str | None = None
    previous: Fields = field(default_factory=dict)


def words_of(memory: Record) -> Fields:
    """Return the fields in which its writer put words of their own."""
    return {name: getattr(memory, name) for name in NO_WORDS if getattr(memory, name)}


def wordings(memory: Record, log: Sequence[Change], asserted: Sequence[Assertion]) -> list[str]:
    """Return every text that the memory has had or was stated in."""
    earlier = [*(change.previous for change in log), *(assertion.words or {} for assertion in asserted)]
    return list(dict.fromkeys([memory.text, *(fields["text"] for fields in earlier if fields.get("text"))]))


def first_text(memory: Record, log: Sequence[Change]) -> str:
    """Return the text with which the memory was created."""
    return next((change.previous["text"] for change in log if "text" in change.previous), memory.text)


def with_values(memory: Record, log: Sequence[Change]) -> list[tuple[Change, Fields]]:
    """Return each change with the values that it gave to the fields that it changed."""
    states = _states(memory, log)
    return [
        (change, {name: after[name] for name in change.previous if name in after})
        for change, after in zip(log, states[1:], strict=True)
    ]


def replay(
    memory: Record, log: Sequence[Change], asserted: Sequence[Assertion], kept: Callable[[Change, Delta], Delta]
) -> tuple[Fields, list[Change]]:
    """Return the memory's fields and log as the remaining assertions, and what is `kept` of each change, make them."""
    states = _states(memory, log)
    state, new_log = _first_state(states[0], asserted), []
    for change, before, after in zip(log, states, states[1:], strict=False):
        following = state | _fields(_slots(state) | kept(change, _delta(before, after)), state)
        previous = {name: state[name] for name in state if following[name] != state[name]}
        previous |= {name: value for name, value in change.previous.items() if name not in _REPLAYED}
        if previous or not change.previous:
            new_log.append(replace(change, previous=previous))
        state = following
    return state, new_log


def backed_by(delta: Delta, source: Fields) -> Delta:
    """Return as much of what a correction inherited as its source still holds. A keyword may quote the text."""
    held, prose = _slots(source), f"{source.get('text', '')}\n{source.get('heading') or ''}"
    return {
        (name, item): value
        for (name, item), value in delta.items()
        if held.get((name, item), _REMOVED) == value or (name == "keywords" and item and item in prose)
    }


def _states(memory: Record, log: Sequence[Change]) -> list[Fields]:
    """Return the fields before the first change and after each."""
    names = {*NO_WORDS, *(name for change in log for name in change.previous if name in _REPLAYED)}
    states = [{name: getattr(memory, name) for name in names}]
    for change in reversed(log):
        states.append(states[-1] | {name: change.previous[name] for name in names & change.previous.keys()})
    return states[::-1]


def _first_state(original: Fields, asserted: Sequence[Assertion]) -> Fields:
    given = [assertion.words for assertion in asserted if assertion.words]
    if not asserted or len(given) < len(asserted):
        return original
    # Whoever created it is gone, so it is what the others said. Where they differ, the first counts.
    slots: Delta = {}
    for words in given:
        slots |= {slot: value for slot, value in _slots(words).items() if slot not in slots}
    return original | _fields(_slots(NO_WORDS) | slots, NO_WORDS)


def _delta(before: Fields, after: Fields) -> Delta:
    old, new = _slots(before), _slots(after)
    changed = {slot: value for slot, value in new.items() if old.get(slot, _REMOVED) != value}
    return changed | dict.fromkeys(old.keys() - new.keys(), _REMOVED)


def _slots(fields: Fields) -> Delta:
    slots: Delta = {(name, None): value for name, value in fields.items() if name not in ("keywords", "metadata")}
    slots |= {("keywords", keyword): True for keyword in fields.get("keywords", ())}
    return slots | {("metadata", key): value for key, value in fields.get("metadata", {}).items()}


def _fields(slots: Delta, like: Fields) -> Fields:
    present = {slot: value for slot, value in slots.items() if value is not _REMOVED}
    return {name: present.get((name, None)) for name in like} | {
        "keywords": [item for name, item in present if name == "keywords"],
        "metadata": {item: value for (name, item), value in present.items() if name == "metadata"},
    }


EDITED_REASON = "It was edited."
CORRECTED_REASON = "A person corrected it."
UNINHERITED = {name: value for name, value in NO_WORDS.items() if name != "text"} | {
    "name": None,
    "namespace": "profile",
    "session_id": None,
}
"""The fields that a correction takes from the wrong record, as they would be without it."""
