"""Any hub model or folder, on sentence-transformers (an extra)."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from recalld.errors import StartupError
from recalld.inference.embedding import WINDOW_TOKENS, Embedder, Vectors, Window, WindowText, unit
from recalld.inference.unrelated import UNRELATED_TEXTS
from recalld.locks import FairLock

_BATCH_SIZE = 16
# The length of the mean of unrelated vectors, over their spread. The default model's is about 0.35.
_MOST_LEAN = 0.6


class TransformersEmbedder(Embedder):
    """Embeds with a model that the operator names."""

    def __init__(self, name: str) -> None:
        self._model = load_model("SentenceTransformer", name)
        # Its tokenizer cannot be shared between threads. The lock is held for one batch, so queries get their turn.
        self._lock = FairLock()
        prompts = self._model.prompts
        self._query_prompt = prompts.get("query") or ""
        self._document_prompt = prompts.get("document") or prompts.get("passage") or prompts.get("corpus") or ""
        tokenizer = Tokenizer.from_str(self._model.tokenizer.backend_tokenizer.to_str())
        tokenizer.no_padding()
        room = self._model.max_seq_length - len(tokenizer.encode(self._document_prompt))
        dimensions = len(self._model.encode("", show_progress_bar=False))
        super().__init__(name, dimensions, tokenizer, min(WINDOW_TOKENS, room))
        # Some models find all texts alike (cosines of 0.7 and more). Taking out what they all share gives their
        # cosines the range that the ranker and the comparison of facts expect.
        self._shared_by_texts = self._shared_by_tokens = np.zeros(1, np.float32)
        samples = list(self.windows(UNRELATED_TEXTS))
        self._shared_by_texts = _shared(np.array([window.vector for window in samples]))
        self._shared_by_tokens = _shared(np.concatenate([window.tokens for window in samples]))

    def _read(self, pieces: list[WindowText], query: bool) -> Iterator[Window]:
        prompt = self._query_prompt if query else self._document_prompt
        for start in range(0, len(pieces), _BATCH_SIZE):
            batch = pieces[start : start + _BATCH_SIZE]
            with self._lock:
                outputs = self._model.encode(
                    [piece.text for piece in batch], prompt=prompt, output_value=None, show_progress_bar=False
                )
            yield from (self._window(piece, output, prompt) for piece, output in zip(batch, outputs, strict=True))

    def _window(self, piece: WindowText, output: dict[str, Any], prompt: str) -> Window:
        tokens = output["token_embeddings"][output["attention_mask"].bool()].float().cpu().numpy()
        offsets = np.array(self._tokenizer.encode(prompt + piece.text).offsets)[: len(tokens)] - len(prompt)
        in_text = np.flatnonzero(offsets[:, 1] > 0)
        vector = unit(unit(output["sentence_embedding"].float().cpu().numpy()) - self._shared_by_texts)
        return Window(
            piece.source, piece.span, vector, tokens[in_text] - self._shared_by_tokens, offsets[in_text].clip(0)
        )


def _shared(vectors: Vectors) -> Vectors:
    """Their mean, if they all lean towards it. For most models that is nothing."""
    mean: Vectors = vectors.mean(axis=0)
    return mean if mean @ mean > _MOST_LEAN**2 * vectors.var(axis=0).sum() else np.zeros_like(mean)


def load_model(class_name: str, name: str, revision: str | None = None) -> Any:
    """Load a sentence-transformers model, from the cache if it is there, so that a later start stays offline."""
    try:
        import sentence_transformers
    except ImportError as error:
        raise StartupError(
            f"The model {name} needs sentence-transformers: pip install 'recalld[sentence-transformers]'"
        ) from error
    model_class = getattr(sentence_transformers, class_name)
    try:
        try:
            return model_class(name, revision=revision, local_files_only=True)
        except OSError:
            return model_class(name, revision=revision)
    except (OSError, ValueError) as error:
        raise StartupError(f"Cannot load the model {name}, which must be a hub name or a folder: {error}") from error
