import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recalld.text.sentences import sentence_spans
from recalld.text.terms import located_terms, terms
from recalld.text.tokens import count_tokens


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("She was painting the fences", "paints a fence"),
        ("café", "CAFE"),
        (unicodedata.normalize("NFD", "crème brûlée"), "creme brulee"),
        ("Maya’s", "Maya"),
        ("l'hôtel", "hotel"),
        ("Straße", "strasse"),
        ("ＡＢＣ", "abc"),
        ("книгами", "книга"),
        ("self-care", "self care"),
    ],
)
def test_forms_of_a_word_give_the_same_terms(one, other):
    assert terms(one) == terms(other) != []


def test_stop_words_give_no_terms():
    assert terms("What's it that I've been doing? Isn't it?") == []


@pytest.mark.parametrize("identifier", ["ERR_4012", "node.js", "C++", "C#", "GPT-4", "v2.10.3", "ann@example.com"])
def test_an_identifier_is_a_term_as_it_is_written(identifier):
    assert identifier.lower() in terms(f"We use ({identifier}), mostly.")


def test_an_identifier_is_also_found_by_its_parts():
    assert set(terms("4012")) < set(terms("ERR_4012"))


@pytest.mark.parametrize(
    ("word", "text"),
    [
        ("花生", "我对花生过敏"),
        ("猫", "我养了一只猫"),
        ("ラーメン", "昨日ラーメンを食べた"),
        ("แมว", "ฉันมีแมวสองตัว"),
        ("서울", "서울에서 살아요"),
    ],
)
def test_a_word_is_found_in_unspaced_text(word, text):
    assert set() < set(terms(word)) <= set(terms(text))


@given(st.text())
def test_every_term_lies_inside_its_text(text):
    assert all(term and 0 <= start < end <= len(text) for term, start, end in located_terms(text))


def test_sentences_end_at_stops_and_line_breaks_but_not_at_abbreviations():
    text = " Dr. Lee came 😀. Did she?\n- one\n\n你好。再见。"
    sentences = [text[start:end] for start, end in sentence_spans(text)]
    assert sentences == ["Dr. Lee came 😀.", "Did she?", "- one", "你好。", "再见。"]


def test_no_sentence_of_a_long_text_is_cut():
    sentences = [f"This is sentence number {number}, and it is short." for number in range(1000)]
    text = " ".join(sentences)
    assert [text[start:end] for start, end in sentence_spans(text)] == sentences


@given(st.text(st.sampled_from("ab .!?\n\r\t“”。é😀"), max_size=200))
def test_sentences_hold_all_of_a_text_in_order(text):
    assert "".join("".join(text[start:end] for start, end in sentence_spans(text)).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("text", "least", "most"),
    [
        ("", 0, 0),
        ("I moved to a small flat near the river last year.", 12, 16),
        ("我对花生过敏", 6, 12),
        ("😀😀", 4, 8),
    ],
)
def test_token_counts_err_high(text, least, most):
    assert least <= count_tokens(text) <= most
