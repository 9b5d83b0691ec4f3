import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recalld.errors import Invalid, TooLarge
from recalld.formats.documents import read_document
from recalld.formats.passages import LONGEST_PASSAGE
from recalld.formats.reading import LARGEST_UNPACKED
from tests.sample_files import docx_file, pdf_file

POLICY = "# Returns\n\nAsk at the café.\n\n## Damaged goods\n\nWe refund within 30 days.\n\n# Shipping\n\nIt is free.\n"
SECTIONS = [
    ("Returns", "Ask at the café."),
    ("Returns > Damaged goods", "We refund within 30 days."),
    ("Shipping", "It is free."),
]


def sections(content, format):
    return [(passage.heading, passage.text) for passage in read_document(content, format).passages]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_like_a_clean_one(encoding):
    assert read_document(POLICY.replace("\n", " \r\n").encode(encoding), "markdown") == read_document(
        POLICY, "markdown"
    )
    assert sections(POLICY, "markdown") == SECTIONS


def test_code_and_front_matter_make_no_headings_and_a_bare_heading_is_kept():
    text = "---\ntitle: Setup\n---\nInstall\n=======\n```\n# as root\n```\n# No dogs allowed\n"
    assert sections(text, "markdown") == [
        (None, "---\ntitle: Setup\n---"),
        ("Install", "```\n# as root\n```"),
        ("No dogs allowed", "# No dogs allowed"),
    ]


def test_html_gives_its_content_without_scripts_and_navigation():
    page = """<title>Shop</title><nav><a href="/">Home</a></nav><script>track()</script>
    <h1>Returns</h1><p>Ask at the <b>caf&eacute;</b>.<h2>Damaged goods</h2><p>We <a href="/r">refund</a> within
    30 days.</p><h1>Shipping</h1><div>It is free.</div>"""
    assert sections(page.encode(), "html") == SECTIONS
    assert sections("<p># of days matters<p>Count them.", "html") == [(None, "# of days matters\n\nCount them.")]


def test_tables_that_lay_out_a_page_or_merge_cells_are_read_as_text():
    page = """<table><tr><td><h1>Leave<a href="#leave">#</a></h1><hr><h2><a href="#c">C#</a></h2><p>By country:</p>
    <table><tr><th colspan=2 class=wide>Days</tr><tr><td><p>France</p><p>Spain</p><td>30</table>
    <table><caption>Other</caption><tr><th>Kind<th>Days<tr><td colspan=1 rowspan=1>Sick<td>10</table></table>"""
    assert sections(page, "html") == [
        ("Leave > C#", "By country:\n\nDays\nFrance Spain | 30\n\nOther\nKind | Days\nSick | 10")
    ]


def test_docx_headings_come_from_its_styles():
    lines = [line.rpartition("# ") for line in POLICY.split("\n") if line]
    paragraphs = [(f"Heading{len(marks) + 1}" if mark else "Normal", text) for marks, mark, text in lines]
    assert sections(docx_file(paragraphs), "docx") == SECTIONS


def test_pdf_passages_cite_page_and_bookmark_and_pages_without_text_are_reported():
    pages = ["Welcome.\nReturns\nWe re-\nfund within\nthirty days.", "", "Keep the receipt."]
    reading = read_document(pdf_file(pages, [("Returns", 0)], user_password="", owner_password="print"), "pdf")
    assert [(passage.page, passage.heading, passage.text) for passage in reading.passages] == [
        (1, None, "Welcome."),
        (1, "Returns", "We refund within thirty days."),
        (3, "Returns", "Keep the receipt."),
    ]
    assert reading.warnings == ["1 of 3 pages gave no text: they are scanned or blank."]


@pytest.mark.parametrize(
    ("build", "format", "cause"),
    [
        (lambda: pdf_file([""]), "pdf", "scanned"),
        (lambda: pdf_file(["Hello"], user_password="open"), "pdf", "encrypted"),
        (lambda: pdf_file(["Hello"])[:300], "pdf", "broken"),
        (lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "docx", "encrypted"),
        (lambda: b"plain words", "docx", "broken"),
        (lambda: b"\x89PNG\r\n\x1a\n\x00\x00", "text", "not text"),
        (lambda: b" \n", "markdown", "no text"),
    ],
)
def test_an_unreadable_file_is_refused_with_its_cause(build, format, cause):
    with pytest.raises(Invalid, match=cause):
        read_document(build(), format)


def test_a_small_file_that_unpacks_past_the_limit_is_refused():
    with pytest.raises(TooLarge, match="unpacks"):
        read_document(docx_file([("Normal", "Hello")], padding=LARGEST_UNPACKED), "docx")


def test_an_edit_leaves_distant_passages_as_they_were():
    paragraphs = [f"Paragraph {number}. " + "Words go on. " * (5 + number * 7 % 40) for number in range(100)]
    before = set(sections("\n\n".join(paragraphs), "text"))
    after = set(sections("\n\n".join(["A new opening. " * 20, *paragraphs]), "text"))
    assert len(before) > 30 > 4 > len(before - after)


PARTS = st.sampled_from(["word ", "A sentence ends. ", "\n", "\n\n", "字", "x", " ", "| a | b |\n"])


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(PARTS, st.sampled_from([1, 3, 200, 2500])), max_size=6))
def test_passages_hold_all_the_text_once_at_their_offsets(runs):
    text = "Start " + "".join(part * count for part, count in runs)
    text = "\n".join(line.rstrip() for line in text[:90_000].split("\n"))
    passages = read_document(text, "text").passages
    assert "".join("".join(passage.text for passage in passages).split()) == "".join(text.split())
    assert all(0 < len(each.text) <= LONGEST_PASSAGE and text.startswith(each.text, each.offset) for each in passages)
