"""Writes a fact as a memory: the speaker's own words, with what they point to beside them."""

from collections.abc import Sequence


def as_memory(words: str, about: Sequence[str] = (), speaker: str | None = None) -> str:
    """Return the text that is stored and compared, such as `Ana: He was 14 (about: our old beagle).`"""
    text = " ".join(words.split()).rstrip(",;:- ，、；：")
    # "iPhone" and "get_user" keep their first letter.
    if (first := text.partition(" ")[0].rstrip(",:")).replace("'", "").replace("’", "").isalpha() and first.islower():
        text = text[0].upper() + text[1:]
    if about:
        text = f"{text.rstrip('.。')} (about: {'; '.join(' '.join(each.split()) for each in about)})"
    text = text if text.rstrip("\"'”").endswith((".", "!", "?", "。", "！", "？")) else text + full_stop(text)
    return f"{speaker}: {text}" if speaker else text


def full_stop(sentence: str) -> str:
    """Return the full stop of the script in which a sentence ends."""
    return "。" if "\u3000" < sentence[-1:] <= "\u9fff" else "."


def parts_of(memory: str, speaker: str | None = None) -> tuple[str, str]:
    """Return the words of a memory and what they point to, as `as_memory` joined them."""
    words, marked, about = memory.removeprefix(f"{speaker}: " if speaker else "").partition(" (about: ")
    return (words, about.removesuffix(").")) if marked and about.endswith(").") else (words + marked + about, "")
