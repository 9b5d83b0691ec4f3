import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recalld.errors import Invalid, TooLarge
from recalld.formats.documents import read_document
from recalld.formats.passages import LONGEST_PASSAGE
from recalld.formats.reading import LARGEST_UNPACKED
from tests.sample_files import docx_file, docx_of, epub_file, pdf_file, pptx_file, shape, word_run, zipped

POLICY = "# Returns\n\nAsk at the café.\n\n## Damaged goods\n\nWe refund within 30 days.\n\n# Shipping\n\nIt is free.\n"
SECTIONS = [
    ("Returns", "Ask at the café."),
    ("Returns > Damaged goods", "We refund within 30 days."),
    ("Shipping", "It is free."),
]
LOCKED_CHAPTER = '<encryption><CipherReference URI="book/text/part%200.xhtml"/></encryption>'


def sections(content, format):
    return [(passage.heading, passage.text) for passage in read_document(content, format).passages]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_like_a_clean_one(encoding):
    reading = read_document(POLICY.replace("\n", " \r\n").encode(encoding), "markdown")
    assert reading.passages == read_document(POLICY, "markdown").passages
    assert ["read as windows-1252" in each for each in reading.warnings] == [True] * (encoding == "cp1252")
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


def test_tables_that_lay_out_a_page_are_read_as_text_and_those_in_them_as_tables():
    page = """<table><tr><td><h1>Leave<a href="#leave">#</a></h1><hr><h2><a href="#c">C#</a></h2><p>By country:</p>
    <table><tr><th colspan=2 class=wide>Days</tr><tr><td><p>France</p><p>Spain</p><td>30</table>
    <table><caption>Other</caption><tr><th>Kind<th>Days<tr><td colspan=1 rowspan=1>Sick<td>10</table></table>"""
    assert sections(page, "html") == [
        ("Leave > C#", "By country:"),
        ("Leave > C# > Days", "| France Spain | 30 |"),
        ("Leave > C# > Other", "| Kind | Days |\n| Sick | 10 |"),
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
    assert reading.warnings == ["1 of 3 pages gave no text: they are scanned or blank (page 2)."]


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
        (lambda: "Menu\nLe café de Zoë".encode() + b"\x92s", "text", "line 2 has a stray byte"),
        (lambda: "Привет мир".encode()[:-1], "csv", "cut short"),
        (lambda: b'Part,Size\nBolt,"5\nNut,6\n', "csv", "Row 2"),
        (lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "xlsx", "old Office format"),
        (lambda: docx_file([("Normal", "Hello")]), "xlsx", "not an Excel workbook"),
        (lambda: docx_file([("Normal", "Hello")]), "pptx", "not a PowerPoint"),
        (lambda: zipped({"META-INF/manifest.xml": "<encryption-data/>"}), "ods", "encrypted"),
        (lambda: epub_file([("One", "x")], **{"META-INF/encryption.xml": LOCKED_CHAPTER}), "epub", "DRM"),
    ],
)
def test_an_unreadable_file_is_refused_with_its_cause(build, format, cause):
    with pytest.raises(Invalid, match=cause):
        read_document(build(), format)


def test_a_small_file_that_unpacks_past_the_limit_is_refused():
    file = docx_file([("Normal", "Hello")], padding=LARGEST_UNPACKED)
    for format in ("docx", "xlsx", "ods", "pptx", "epub"):
        with pytest.raises(TooLarge, match="unpacks"):
            read_document(file, format)


@pytest.mark.parametrize(
    ("text", "encoding"), [("Price: £500", "cp1252"), ("Łódź jest piękna, zażółć gęślą", "cp1250")]
)
def test_a_pound_sign_and_a_polish_letter_share_a_byte_but_are_told_apart(text, encoding):
    assert sections(text.encode(encoding), "text") == [(None, text)]


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("10<sup>2</sup> m<sup>-1</sup> of H<sub>2</sub>O on the 1<sup>st</sup>", "10^2 m^-1 of H2O on the 1st"),
        ("83,190,556<sup><a href=#n>2</a></sup> people", "83,190,556^2 people"),
        ("<s>40 <b>EUR</b></s> <span style='text-decoration: line-through'>35</span> 30", "~~40~~ ~~EUR~~ ~~35~~ 30"),
        ("<input type=checkbox checked>Tea <input type=checkbox>Milk", "☒ Tea ☐ Milk"),
        (
            "Name <input value=Ann> <input type=password value=x> <select><option>S<option selected>M</select>",
            "Name Ann M",
        ),
        (
            "<math><mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><msup><mi>x</mi><mn>2</mn></msup></mfrac>",
            "(a+1)/(x^2)",
        ),
        ("<button aria-controls=a>Refunds</button><p><p id=a hidden>30 days.", "Refunds\n\n30 days."),
        ("<p>Can I return it?</p><div style='display:none'>Yes.</div>", "Can I return it?\n\nYes."),
        ("<details><summary>Returns</summary>Free.</details>", "Returns\n\nFree."),
    ],
)
def test_html_keeps_what_its_marks_and_fields_mean(html, text):
    reading = read_document(html, "html")
    assert ([passage.text for passage in reading.passages], reading.warnings) == ([text], [])


def test_hidden_and_deleted_html_is_left_out_with_a_warning():
    reading = read_document('<p>30 days.<del>60 days.</del><div style="DISPLAY: none">900 days.</div>', "html")
    assert [passage.text for passage in reading.passages] == ["30 days."]
    assert reading.warnings == ["Text that is marked as deleted was left out.", "Hidden text was left out."]


def test_word_keeps_equations_fields_and_marks():
    math = "<m:r><m:t>{}</m:t></m:r>".format
    power = f"<m:sSup><m:e>{math('c')}</m:e><m:sup>{math('2')}</m:sup></m:sSup>"
    choices = '<w:ddList><w:result w:val="1"/><w:listEntry w:val="Red"/><w:listEntry w:val="Blue"/></w:ddList>'
    paragraphs = [
        f"{word_run('So')}<m:oMath><m:f><m:num>{math('a+b')}</m:num><m:den>{power}</m:den></m:f></m:oMath>",
        word_run("556") + word_run("2", '<w:vertAlign w:val="superscript"/>') + word_run("no", "<w:vanish/>"),
        word_run("Salmon", "<w:dstrike/>") + f"<w:fldSimple>{word_run(' Ann')}</w:fldSimple>",
        f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{choices}</w:ffData></w:fldChar></w:r>',
        f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{word_run('Click here')}</w:sdtContent></w:sdt>",
    ]
    reading = read_document(docx_of("".join(f"<w:p>{each}</w:p>" for each in paragraphs)), "docx")
    assert reading.passages[0].text.split("\n\n") == ["So (a+b)/(c^2)", "556^2", "~~Salmon~~ Ann", "Blue"]
    assert reading.warnings == ["Hidden text was left out."]


def test_slides_are_cited_by_number_and_title_and_keep_their_notes():
    slides = [
        (shape("Plan", "title") + f"<p:grpSp>{shape('Open in May.')}</p:grpSp>", "The lease is not signed.", True),
        (shape("Old prices"), "", False),
        (shape("Questions?", "title"), "", True),
    ]
    reading = read_document(pptx_file(slides), "pptx")
    assert [(each.location, each.heading, each.text) for each in reading.passages] == [
        ("slide 1", "Plan", "Open in May.\n\nNotes: The lease is not signed."),
        ("slide 3", "Questions?", "Questions?"),
    ]
    assert reading.warnings == ["Hidden slides were left out: slide 2."]


def test_a_book_is_cited_by_chapter():
    chapters = [("The Quay", "<p>It rained.</p>"), (None, "<p>It still did.</p>"), ("Home", "<h1>2. Home</h1>Dry.")]
    assert sections(epub_file(chapters), "epub") == [
        ("The Quay", "It rained."),
        ("The Quay", "It still did."),
        ("2. Home", "Dry."),
    ]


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
