import shutil
import subprocess
import sys
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import constants as hub
from hypothesis import given, settings
from hypothesis import strategies as st

from recalld.errors import StartupError
from recalld.inference.embedding import DEFAULT_MODEL, WINDOW_TOKENS, load_embedder
from recalld.inference.pinned import EMBEDDER, EMBEDDER_SHA256

TEXTS = ["I adopted a kitten.", "We have a young cat now.", "The invoice is overdue.", "It rained all day. " * 80]
HAS_EXTRA = find_spec("sentence_transformers") is not None
needs_extra = pytest.mark.skipif(not HAS_EXTRA, reason="sentence-transformers is not installed")


@pytest.fixture(scope="module")
def embedder(service):
    return service.runtime.embedder


def test_texts_of_one_meaning_are_closest(embedder):
    vectors = embedder.embed(TEXTS)

    assert vectors.shape == (4, embedder.dimensions)
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert vectors[0] @ vectors[1] > 0.5 > 0.2 > vectors[0] @ vectors[2]


def test_a_vector_does_not_depend_on_its_batch(embedder):
    texts = [f"Note {number}: {'very ' * (number % 9)}good" for number in range(20)]
    alone = np.concatenate([embedder.embed([text]) for text in texts])

    assert np.allclose(embedder.embed(texts), alone, atol=1e-6)


@settings(max_examples=15)
@given(st.lists(st.sampled_from(["word ", "It rained. ", "\n", "花生", "x1-", "unbelievably "]), max_size=8))
def test_windows_cover_a_text_of_any_shape(embedder, pieces):
    text = "".join(piece * 40 for piece in pieces)
    windows = sorted(embedder.windows([text]), key=lambda window: window.span)

    assert "".join("".join(text[slice(*window.span)] for window in windows).split()) == "".join(text.split())
    assert all(first.span[1] <= second.span[0] for first, second in pairwise(windows))
    assert max(len(window.tokens) for window in windows) <= WINDOW_TOKENS + 4


def test_a_cached_model_loads_without_the_hubs_client(embedder):
    program = (
        "import sys; from recalld.inference.embedding import load_embedder;"
        f"load_embedder({DEFAULT_MODEL!r}); sys.exit('huggingface_hub.file_download' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_a_model_that_cannot_be_downloaded_is_explained(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)

    with pytest.raises(StartupError, match="Cannot download"):
        load_embedder(DEFAULT_MODEL)


@pytest.fixture
def other_revision(embedder, tmp_path, monkeypatch):
    """An offline cache that holds the default model's files under another revision."""
    snapshots = Path("models--" + EMBEDDER.repository.replace("/", "--"), "snapshots")
    cached = next((hub.HF_HUB_CACHE / snapshots).glob("*/onnx/model_quantized.onnx")).parents[1]
    other = tmp_path / snapshots / ("0" * 40)
    (other / "onnx").mkdir(parents=True)
    for name in EMBEDDER_SHA256:
        shutil.copyfile(cached / name, other / name)
    monkeypatch.setattr(hub, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(hub, "HF_HUB_OFFLINE", True)
    return other


def test_the_same_files_under_another_revision_load_offline(embedder, other_revision):
    assert np.allclose(load_embedder(DEFAULT_MODEL).embed(TEXTS[:1]), embedder.embed(TEXTS[:1]), atol=1e-6)


def test_other_files_under_another_revision_are_not_used(other_revision):
    (other_revision / "tokenizer.json").write_text("{}")

    with pytest.raises(StartupError, match=f"Cannot download tokenizer.json .*{EMBEDDER.revision}"):
        load_embedder(DEFAULT_MODEL)


def test_another_model_without_the_extra_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)

    with pytest.raises(StartupError, match=r"recalld\[sentence-transformers\]"):
        load_embedder("intfloat/e5-small-v2")


@needs_extra
def test_a_folder_without_a_model_is_explained(tmp_path):
    with pytest.raises(StartupError, match="Cannot load the model"):
        load_embedder(str(tmp_path))


@needs_extra
def test_the_two_back_ends_agree(embedder):
    other = load_embedder("sentence-transformers/all-MiniLM-L6-v2")
    ours, theirs = (next(each.windows(TEXTS[:1])) for each in (embedder, other))

    assert (embedder.embed(TEXTS) @ other.embed(TEXTS).T).diagonal().min() > 0.97
    assert ours.offsets.tolist() == theirs.offsets.tolist()
    assert np.corrcoef(ours.tokens.ravel(), theirs.tokens.ravel())[0, 1] > 0.95


@needs_extra
def test_a_model_that_finds_all_texts_alike_still_tells_what_fits(start_service):
    api = start_service(embedding_model="intfloat/e5-small-v2").tenant()
    for text in TEXTS[::2]:
        api.remember(text)

    assert api.found("which pet do I have?")[0] == TEXTS[0]
    assert api.ask("which pet do I have?")["verdict"] == "clear"
    assert api.ask("integrate x squared")["verdict"] == "none"


@needs_extra
def test_rerank_lets_the_cross_encoder_change_the_order():
    from recalld.inference.reranker import load_reranker

    texts = ["Many people live in cities and love it.", "Berlin has about 3.7 million inhabitants."]

    assert load_reranker().rerank("How many people live in Berlin?", texts, [0.5, 0.4]) == [0.4, 0.5]
