"""The reader's tokenizer cuts a text exactly as the library's own does, with which the reader was trained."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from recalld.inference.manifests import FITTED_FOLDER
from recalld.inference.unigram import load_unigram

PARTS = [*"aeo.!01 \n\t-█▁ﬁ½é中文😀\u200b\u0301İ…", "ha", " the", "allerg", "tion", "< start >"]


@pytest.fixture(scope="module")
def tokenizers():
    path = FITTED_FOLDER / "reader" / "tokenizer.json"
    return load_unigram(path), Tokenizer.from_file(str(path))


@given(text=st.lists(st.sampled_from(PARTS), max_size=40).map("".join) | st.text())
@example(text="My sister Quorvella is sooooo allergic to penicillin!!!\n\nShe takes 0.25 mg.")
def test_the_ids_and_offsets_are_the_librarys(tokenizers, text):
    ours, theirs = (each.encode(text) for each in tokenizers)
    assert (ours.ids, ours.offsets) == (theirs.ids, theirs.offsets)
