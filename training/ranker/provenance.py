"""What the manifests say of the data."""

from collections.abc import Iterable

SITUATIONS_DATA = ("training/ranker/situations.txt and general.txt, whole: model-written and model-labelled",)
_OF_SET = {
    "locomo": "LoCoMo, fit half",
    "locomo-unnamed": "the same chats without the speakers' names",
    "longmemeval": "LongMemEval-S, fit half of the file given (the shipped fit's file held 195 of the 500 questions)",
    "locomo-captured": "LoCoMo's fit half, with the facts that capture extracted at the time of the fit",
    "longmemeval-captured": "30 histories of LongMemEval-S's fit half, with facts extracted likewise",
    "scifact": "SciFact, fit half",
    "lookups": "rare words and planted identifiers in Memora's fit half, labelled by rule",
    "names": "made-up names that look alike, labelled by rule",
    "xquad": "XQuAD, every fourth question of the fit half",
    "memora": "Memora, fit half",
    "facts": "training/ranker/facts.txt, fit half, model-labelled",
    "requests": "bench/labelled/context_development.tsv and background.txt, model-labelled",
}


def ranker_data(sets: Iterable[str]) -> list[str]:
    """Describe the sets that a ranker was fitted on."""
    return [
        *(f"{name}: {_OF_SET[name]}" for name in sets),
        "in every set: questions that nothing fits, from the fit half of training/ranker/off_topic.txt, model-labelled",
    ]
