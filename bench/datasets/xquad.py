"""XQuAD (Artetxe et al. 2020): the same 240 paragraphs and their questions in several languages."""

from pathlib import Path

from bench.datasets.common import Collection, Document, Half, Question, half_of, read_json

LANGUAGES = ("de", "es", "ru", "zh")


def load(data: Path, half: Half, language: str) -> Collection:
    """All paragraphs, with the questions about one half of the articles."""
    documents, questions = [], []
    for article in read_json(data, f"xquad.{language}.json")["data"]:
        for number, paragraph in enumerate(article["paragraphs"]):
            document = Document(f"{article['title']}:{number}", paragraph["context"], article["title"])
            documents.append(document)
            if half_of(article["title"]) == half:
                questions += [
                    Question(entry["question"], frozenset({document.id}), language, answer=entry["answers"][0]["text"])
                    for entry in paragraph["qas"]
                ]
    return Collection(f"xquad-{language}", documents, questions)
