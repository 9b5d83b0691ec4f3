"""What a PDF shows by position: tables without lines, raised and struck-out text, and filled forms."""

import pytest
from pypdf.generic import NameObject, RectangleObject, TextStringObject

from recalld.formats.documents import read_document
from recalld.formats.pdf import layout, pages
from tests.sample_files import drawn_pdf, pdf_table, pdf_text

FOOTNOTED = drawn_pdf([[pdf_text("83,190,556", 40, 800), pdf_text("2", 90.1, 804, size=6)]])


def texts(reading):
    return [passage.text for passage in reading.passages]


def row(y, *cells):
    return [pdf_text(text, 40 + 120 * at, y) for at, text in enumerate(cells) if text]


def test_a_table_without_lines_keeps_its_columns_over_pages_and_is_named_in_the_warnings():
    table = [["Part", "Expected", "Actual"], ["A-1", "450", ""], ["A-2", "", "156"], ["A-3", "7", "8"]]
    table += [["A-4", "9", "10"], ["A-5", "", "11"], ["A-6", "12", "13"]]
    reading = read_document(pdf_table(table, ruled=False, rows_per_page=4), "pdf")
    assert texts(reading) == [
        "| Part | Expected | Actual |\n| A-1 | 450 | |\n| A-2 | | 156 |\n| A-3 | 7 | 8 |",
        "| Part | Expected | Actual |\n| A-4 | 9 | 10 |\n| A-5 | | 11 |\n| A-6 | 12 | 13 |",
    ]
    assert reading.warnings == ["A table on pages 1, 2 has no clear ruling, and may have been misread."]


def test_a_wrapped_cell_stays_in_its_row_and_the_text_around_the_table_in_its_place():
    wrapped = [*row(770, "Bolt", "a long"), *row(758, "", "description"), *row(770, "", "", "5")]
    page = [*row(800, "Our parts."), *row(788, "Part", "About", "Price"), *wrapped, *row(740, "Nut", "short", "6")]
    assert texts(read_document(drawn_pdf([[*page, *row(700, "Ask for more.")]]), "pdf")) == [
        "Our parts.",
        "| Part | About | Price |\n| Bolt | a long description | 5 |\n| Nut | short | 6 |",
        "Ask for more.",
    ]


def test_lists_and_prose_in_columns_are_no_tables():
    items = [each for at in range(4) for each in row(800 - 12 * at, f"{at + 1}.", "An item")]
    columns = [pdf_text(f"Column {x} goes on", x, 700 - 12 * at) for x in (40, 300) for at in range(5)]
    reading = read_document(drawn_pdf([items + columns]), "pdf")
    assert ("|" in "".join(texts(reading)), reading.warnings) == (False, [])


def test_a_footnote_mark_and_struck_out_text_are_marked():
    assert texts(read_document(FOOTNOTED, "pdf")) == ["83,190,556^2"]
    struck = drawn_pdf([[pdf_text("Was 40 now 30", 40, 800), "62 803 m 73.5 803 l S", "76 798.5 m 95 798.5 l S"]])
    assert texts(read_document(struck, "pdf")) == ["Was ~~40~~ now 30"]


@pytest.mark.parametrize(
    ("module", "name", "value", "cause"),
    [(pages, "find_spec", lambda _: None, "Install recalld[pdf]"), (layout, "LAYOUT_SECONDS", -1, "too long")],
)
def test_without_the_layout_a_footnote_mark_is_still_kept_apart(monkeypatch, module, name, value, cause):
    monkeypatch.setattr(module, name, value)
    reading = pages.read_pdf(FOOTNOTED)
    assert texts(reading) == ["83,190,556^2"]
    assert [cause in each for each in reading.warnings] == [True]


def test_filled_fields_stand_with_their_printed_labels():
    def widget(box, **entries):
        values = {
            key: NameObject(value) if value[0] == "/" else TextStringObject(value) for key, value in entries.items()
        }
        return {"/Subtype": "/Widget", "/Rect": RectangleObject(box)} | {
            f"/{key}": each for key, each in values.items()
        }

    labels = [pdf_text("First name:", 40, 800), pdf_text("Newsletter", 60, 770), pdf_text("Calls", 60, 740)]
    fields = [
        widget([100, 796, 200, 812], FT="/Tx", T="Text1", V="Zoë"),
        widget([40, 768, 52, 780], FT="/Btn", T="Box1", AS="/Yes"),
        widget([40, 738, 52, 750], FT="/Btn", T="Box2", AS="/Off"),
        widget([300, 500, 400, 512], FT="/Tx", T="Unanswered"),
    ]
    assert (
        texts(read_document(drawn_pdf([labels], annotations=fields), "pdf"))[-1]
        == "First name: Zoë\n☒ Newsletter\n☐ Calls"
    )
