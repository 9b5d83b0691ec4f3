"""The share of benchmark turns that redaction touches. They hold almost no secrets, so it bounds the false alarms."""

from collections.abc import Iterator
from pathlib import Path

from bench.datasets import locomo, longmemeval, memora, msc
from bench.report import data_parser, print_table
from recalld.text.secrets import redact


def turn_texts(data: Path, half: str) -> Iterator[tuple[str, set[str]]]:
    for name, dataset in {"LoCoMo": locomo, "LongMemEval": longmemeval, "MSC": msc}.items():
        yield name, {turn.text for chat in dataset.load(data, half) for turn in chat.turns}
    sessions = [session for persona in memora.load(data, half) for session in persona.sessions]
    yield "Memora", {turn.text for session in sessions for turn in session.turns}


def main() -> None:
    arguments = data_parser(__doc__).parse_args()
    rows = []
    for name, texts in turn_texts(arguments.data, arguments.half):
        touched = sum(bool(redact(text)[1]) for text in texts)
        rows.append({"set": name, "distinct turns": len(texts), "touched": touched, "%": 100 * touched / len(texts)})
    print_table("Turns changed by redaction", rows, digits=3)


if __name__ == "__main__":
    main()
