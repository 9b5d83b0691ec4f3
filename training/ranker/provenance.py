"""What the manifests say of the data."""

from collections.abc import Iterable

_OF_SET = {
    "locomo": "LoCoMo, fit half",
    "locomo-unnamed": "the same chats without the speakers' names",
    "locomo-captured": "LoCoMo's fit half, with the facts that capture found at the time of the fit",
    "longmemeval": "the evidence sessions of LongMemEval-S's fit half (of 195 of its 500 questions)",
    "beam": "the fit half of BEAM's 500K tier (of 12 of its 35 chats), shortened, with capture",
    "lives": "some of the model-labelled lives, with capture; none of the held_out batches or of those for development",
    "scifact": "SciFact, fit half",
    "lookups": "rare words and planted identifiers in Memora's fit half, labelled by rule",
    "names": "made-up names that look alike, labelled by rule",
    "dates": "questions on a day, over the facts of training/ranker/facts.txt, labelled by rule",
    "xquad": "XQuAD, a part of the fit half",
    "memora": "Memora, fit half",
    "facts": "training/ranker/facts.txt, fit half, model-labelled",
    "requests": "bench/labelled/context_development.tsv and background.txt, model-labelled",
}


def described(sets: Iterable[str]) -> list[str]:
    """Describe the sets that something was fitted on."""
    return [
        *(f"{name}: {_OF_SET[name]}" for name in sets),
        "beside them: questions that nothing fits, from the fit half of training/ranker/off_topic.txt, model-labelled",
    ]
