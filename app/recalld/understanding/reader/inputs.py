"""Turns messages and pairs of facts into the token ids that the network reads. Training uses the same code."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from recalld.domain.facts import EarlierTurn
from recalld.domain.records import Span

Tokenizer = Callable[[str], Iterable[tuple[int, Span]]]
"""Gives the id and the span of each piece of a text. The first ids are those of `SPECIAL_TOKENS`."""

SPECIAL_TOKENS = ("padding", "start", "separator", "unknown", "own turn", "other turn", "same message")
PADDING, START, SEPARATOR, UNKNOWN, OWN_TURN, OTHER_TURN, SAME_MESSAGE = range(len(SPECIAL_TOKENS))

WINDOW_TOKENS = 160
CONTEXT_TURNS = 4
MESSAGE = -1
"""The `source` of a token of the message itself."""
_CONTEXT_TOKENS, _TURN_TOKENS = 52, 30
_SIDE_TOKENS = 64
# People say their own piece before or after what they paste, so the middle of a very long message is not read.
_FIRST_WINDOWS, _LAST_WINDOWS = 6, 3
_CHARACTERS_PER_TOKEN = 8
_SENTENCE_ENDS = ".!?\n。！？"


class Piece(NamedTuple):
    id: int
    source: int | None
    """`MESSAGE`, the position of an earlier turn, or None for a special token."""
    start: int = 0
    end: int = 0


class MessageWindow(NamedTuple):
    """One input: some context, and then the part of a message that is to be tagged."""

    tokens: list[Piece]
    first: int
    """Where that part begins."""

    @property
    def ids(self) -> list[int]:
        return [token.id for token in self.tokens]


def message_windows(
    tokenizer: Tokenizer, text: str, earlier: Sequence[EarlierTurn] = (), size: int = WINDOW_TOKENS
) -> Iterator[MessageWindow]:
    """Yield the inputs for a message. As context, the first has the `earlier` turns and the others the message."""
    parts = list(_parts(text, _both_ends(tokenizer, text, size), size))
    for position, part in enumerate(parts):
        if _FIRST_WINDOWS <= position < len(parts) - _LAST_WINDOWS:
            continue
        if position == 0:
            context = _context(tokenizer, earlier)
        else:
            # The opening says whether all that follows is pasted.
            before = [*parts[0], *parts[position - 1]] if position > 1 else parts[0]
            half = _CONTEXT_TOKENS // 2
            context = [Piece(SAME_MESSAGE, None), *before[:half], *before[half:][-half:]]
        yield MessageWindow([Piece(START, None), *context, Piece(SEPARATOR, None), *part], len(context) + 2)


def pair_ids(tokenizer: Tokenizer, earlier: str, later: str) -> list[int]:
    """Return the input for comparing two facts, or a fact and a request to forget."""
    one, other = ([token.id for token in _tokens(tokenizer, text, MESSAGE)][:_SIDE_TOKENS] for text in (earlier, later))
    return [START, *one, SEPARATOR, *other, SEPARATOR]


def _context(tokenizer: Tokenizer, earlier: Sequence[EarlierTurn]) -> list[Piece]:
    context: list[Piece] = []
    for position in reversed(range(max(len(earlier) - CONTEXT_TURNS, 0), len(earlier))):
        if (room := min(_TURN_TOKENS, _CONTEXT_TOKENS - len(context))) < _TURN_TOKENS // 3:
            break
        text, is_own = earlier[position]
        tokens = _tokens(tokenizer, text, position, max(len(text) - room * _CHARACTERS_PER_TOKEN, 0))
        context = [Piece(OWN_TURN if is_own else OTHER_TURN, None), *tokens[-room:], *context]
    return context


def _both_ends(tokenizer: Tokenizer, text: str, size: int) -> list[Piece]:
    head, tail = (windows * size * _CHARACTERS_PER_TOKEN for windows in (_FIRST_WINDOWS, _LAST_WINDOWS))
    if len(text) <= head + tail:
        return _tokens(tokenizer, text, MESSAGE)
    return [*_tokens(tokenizer, text[:head], MESSAGE), *_tokens(tokenizer, text, MESSAGE, len(text) - tail)]


def _parts(text: str, tokens: list[Piece], size: int) -> Iterator[list[Piece]]:
    """Cut between sentences where one ends in the second half of a window."""
    while len(tokens) > size:
        ends = (at for at in range(size, size // 2, -1) if text[tokens[at - 1].end - 1] in _SENTENCE_ENDS)
        cut = next(ends, size)
        yield tokens[:cut]
        tokens = tokens[cut:]
    if tokens:
        yield tokens


def _tokens(tokenizer: Tokenizer, text: str, source: int, skipped: int = 0) -> list[Piece]:
    """A run of blank lines, or of unknown characters, counts once. Blank lines at either end do not count."""
    skipped, last = len(text) - len(text[skipped:].lstrip()), len(text.rstrip())
    tokens = list[Piece]()
    for id, (start, end) in tokenizer(text[skipped:last]):
        start, end = skipped + start, skipped + end
        is_blank_line = tokens and text[tokens[-1].start] == "\n" and text[start : end + 1].isspace()
        is_run = tokens and tokens[-1].id == id and (id == UNKNOWN or text[start] == "\n")
        if not (is_run or is_blank_line):
            tokens.append(Piece(id, source, start, end))
    return tokens
