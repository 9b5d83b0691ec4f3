"""Tables from every format, and spreadsheets as people save them."""

from datetime import date, datetime
from itertools import product

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.styles import Font

from recalld.errors import TooLarge
from recalld.formats import passages
from recalld.formats.documents import read_document
from recalld.formats.sheets.values import shown
from recalld.text.table_lines import cells_of, excerpt
from recalld.text.tokens import count_tokens
from tests.sample_files import LEFT, TABLE_BUILDERS, UP, csv_table, markdown_table, ods_of, saved, xlsx_table
from tests.service import succeeded

HEADER = ["Part", "Description", "Price EUR"]
CLEAN = "Part,Weight,Price\nBolt,1200.5,3.25\nNut,7,0.125\nPin,,12\n"


def parts(count):
    return [HEADER, *([f"P-{100 + at}", f"bracket type {at}", str(200 + 3 * at)] for at in range(count))]


def texts(content, format):
    return [passage.text for passage in read_document(content, format).passages]


def lines(rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


@pytest.mark.parametrize("format", TABLE_BUILDERS)
def test_each_row_of_a_long_table_is_a_passage_under_the_column_names(format):
    table = parts(40)
    assert texts(TABLE_BUILDERS[format](table), format) == [lines([HEADER, row]) for row in table[1:]]


@pytest.mark.parametrize("format", ["html", "docx", "pdf", "xlsx", "ods", "pptx"])
def test_merged_cells_and_headers_are_spread_and_empty_cells_keep_their_column(format):
    table = [
        ["Drug", "Dose", LEFT, "Note"],
        [UP, "Adults", "Children", UP],
        ["Alfa", "20 mg", "5 mg", ""],
        ["Beta", UP, "2 mg", "a|b"],
        ["Gamma", "never", LEFT, ""],
        ["Delta", "", "1 mg", "new"],
    ]
    assert texts(TABLE_BUILDERS[format](table), format) == [
        "| Drug | Dose Adults | Dose Children | Note |\n| Alfa | 20 mg | 5 mg | |\n| Beta | 20 mg | 2 mg | a\\|b |\n"
        "| Gamma | never | never | |\n| Delta | | 1 mg | new |"
    ]


@pytest.mark.parametrize(
    "saved_as",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", " , "),
        "Part;Weight;Price\nBolt;1.200,5;3,25\nNut;7;0,125\nPin;;12\n",
        'Part,Weight,Price\nBolt,"1200,5","3,25"\nNut,7,"0,125"\nPin,,12\n',
        "sep=|\n" + CLEAN.replace(",", "|"),
        "Parts, spring list\n\n" + CLEAN.replace("\n", "\n\n"),
        "Parts,,\n,,\n" + CLEAN + ",,\n,,\n",
        CLEAN.replace("\n", ",,\n").replace("Nut", "Part,Weight,Price,,\nNut"),
    ],
)
def test_a_sheet_as_people_save_it_reads_like_a_clean_one(saved_as):
    assert (
        texts(saved_as, "csv")
        == texts(CLEAN, "csv")
        == [lines(row.split(",") for row in CLEAN.split()).replace("  ", " ")]
    )


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            "Team,2025,,2026,\n,H1,H2,H1,H2\nOps,1,2,3,4",
            ["| Team | 2025 H1 | 2025 H2 | 2026 H1 | 2026 H2 |\n| Ops | 1 | 2 | 3 | 4 |"],
        ),
        (
            "Drug,Dose,,Use\n,Adult,Child,\nAlfa,two,one,pain",
            ["| Drug | Dose Adult | Dose Child | Use |\n| Alfa | two | one | pain |"],
        ),
        ("Part,Mass,Fee\n,kg,$\nBolt,1,2", ["| Part | Mass kg | Fee $ |\n| Bolt | 1 | 2 |"]),
        ("Part,Fee\nPin,120", ["| Part | Fee |\n| Pin | 120 |"]),
        ("Size,36,38\nWaist,70,74", ["| Size | 36 | 38 |\n| Waist | 70 | 74 |"]),
        ("A-1,Bolt,5\nA-2,Nut,6", ["| Column 1 | Column 2 | Column 3 |\n| A-1 | Bolt | 5 |\n| A-2 | Nut | 6 |"]),
        ("Part;Count\nBolt;1,234", ["| Part | Count |\n| Bolt | 1,234 |"]),
        ('Part\tNote\nBolt\t"Big" one', ['| Part | Note |\n| Bolt | "Big" one |']),
        ("Part,Fee\nBolt,5\n\nNut,unknown\nPin,6", ["| Part | Fee |\n| Bolt | 5 |\n| Nut | unknown |\n| Pin | 6 |"]),
        (
            "Part,Fee\nBolt,5\n\nStaff\nName,Age\nAnn,30",
            ["| Part | Fee |\n| Bolt | 5 |", "| Name | Age |\n| Ann | 30 |"],
        ),
    ],
)
def test_the_header_is_told_from_the_data(content, expected):
    assert texts(content, "csv") == expected


def test_a_row_with_too_many_cells_is_kept_and_named():
    reading = read_document("Name,Age\nAnn,30\nLee, Bo,41\nCy,52", "csv")
    assert "| Lee | Bo | 41 |" in reading.passages[0].text
    assert "(row 3)" in reading.warnings[0]


def test_a_markdown_table_keeps_its_heading_its_title_and_its_offsets():
    text = (
        f"# Shop\n\n## Parts\n\n{markdown_table(parts(30)).decode()}\n\nIn Norway:\n\n| A |\n|---|\n| 1 | 2 |\n\nEnd."
    )
    *rows, title, short, end = read_document(text, "markdown").passages
    assert {row.heading for row in rows} == {"Shop > Parts"}
    assert all(text.startswith(each.text.split("\n")[-1], each.offset) for each in (*rows, title, end))
    assert (short.heading, short.text) == ("Shop > Parts > In Norway", "| A | |\n| 1 | 2 |")


def test_a_row_that_spans_a_long_table_heads_the_rows_below_it():
    table = parts(30)
    table.insert(20, ["Discontinued", LEFT, LEFT])
    found = read_document(TABLE_BUILDERS["html"](table), "html").passages
    assert [each.heading for each in found] == [None] * 20 + ["Discontinued"] * 11


def test_a_workbook_shows_values_as_its_cells_do_and_names_what_it_leaves_out():
    workbook = openpyxl.Workbook()
    sheet = workbook.active
    sheet.title, sheet["B2"] = "Prices", "Spring list"
    sheet.append([])
    sheet.append([None, "Part", "Price", "Share", "Since", "Total"])
    sheet.append([None, "Bolt", 1234.5, 0.125, date(2026, 2, 1), "=C5*2"])
    sheet.append([None, "Nut", 0.1 + 0.2, True, datetime(2026, 2, 1, 13, 5)])  # noqa: DTZ001
    sheet["C5"].number_format, sheet["D5"].number_format, sheet["B6"].font = (
        "#,##0.00 [$€-407]",
        "0.0%",
        Font(strike=True),
    )
    workbook.create_sheet("Drafts").sheet_state = "hidden"
    reading = read_document(saved(workbook), "xlsx")
    (passage,) = reading.passages
    assert (passage.heading, passage.location) == ("Prices > Spring list", "rows 5-6")
    assert passage.text.split("\n")[1:] == [
        "| Bolt | 1234.50 € | 12.5% | 2026-02-01 | |",
        "| ~~Nut~~ | 0.3 | TRUE | 2026-02-01 13:05 | |",
    ]
    assert ["sheet Drafts" in reading.warnings[0], "cell Prices!F5" in reading.warnings[1]] == [True, True]


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (123, "00000", "00123"),
        (-2.675, '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)', "-$2.68"),
        (1_500_000, '0.0,,"M"', "1.5M"),
        (5, '0" %"', "5 %"),
        (1e-7, "0.00E+00", "0.0000001"),
        (0.75, "# ?/?", "0.75"),
        (2.5, "0.###", "2.5"),
        (42, "@", "42"),
        (4111222233334444, "General", "4111222233334444"),
    ],
)
def test_number_formats(value, number_format, text):
    assert shown(value, number_format) == text


def test_an_open_document_sheet_counts_repeats_and_reads_values_in_any_country():
    cell = "<t:table-cell {}><x:p>{}</x:p></t:table-cell>".format
    rest = '<t:table-cell t:number-columns-repeated="16000"/>'
    rows = [
        cell("", "Day") + cell("", "Net") + cell("", "Gross") + rest,
        cell('o:date-value="2026-02-01"', "01.02.26") + cell('o:value="1234" t:number-columns-repeated="2"', "1.234 €"),
    ]
    gap = '<t:table-row t:number-rows-repeated="500000"><t:table-cell/></t:table-row>'
    (passage,) = read_document(
        ods_of("".join(f"{gap}<t:table-row>{row}</t:table-row>" for row in rows)), "ods"
    ).passages
    assert (passage.location, passage.text) == (
        "row 1000002",
        "| Day | Net | Gross |\n| 2026-02-01 | 1234 € | 1234 € |",
    )


def test_cells_that_span_past_the_limit_are_refused():
    row = '<t:table-row><t:table-cell t:number-rows-spanned="900000" t:number-columns-spanned="900"><x:p>x</x:p>'
    with pytest.raises(TooLarge, match="cells"):
        read_document(ods_of(f"{row}</t:table-cell></t:table-row>"), "ods")


def test_a_small_page_whose_cells_span_thousands_is_refused():
    with pytest.raises(TooLarge, match="cells"):
        read_document(f"<table><tr>{'<td colspan=1000 rowspan=0>' * 3}{'<tr>' * 9}</table>" * 9, "html")


def test_a_table_in_a_cell_stays_in_that_cell_and_a_span_in_every_row_is_one_column():
    inner = "<table><tr><td>red<td>blue</table>"
    page = f"<table><tr><th colspan=3>Part<th>Colours<tr><td colspan=3>Bolt<td>{inner}</table>"
    assert texts(page, "html") == ["| Part | Colours |\n| Bolt | red blue |"]


def test_a_span_ends_with_the_head_and_a_row_of_totals_is_no_header():
    page = "<table><thead><tr><th rowspan=2>Team<th>Fee</thead><tr><th>All<th>12<tr><td>Ops<td>5</table>"
    assert texts(page, "html") == ["| Team | Fee |\n| All | 12 |\n| Ops | 5 |"]


def test_rows_share_passages_where_there_would_be_too_many(monkeypatch):
    monkeypatch.setattr(passages, "_MOST_ROW_PASSAGES", 20)
    table = parts(50)
    found = read_document(csv_table(table), "csv").passages
    assert (len(found), found[1].location, found[1].text) == (17, "rows 5-7", lines([HEADER, *table[4:7]]))


@pytest.mark.parametrize(
    "content",
    ["Site,Password,Year\nbank,Hunter4!xyz,2024", "Site,bank\nPassword,Hunter4!xyz", "Password,Hunter4!xyz\nSite,bank"],
)
def test_a_column_or_a_row_that_is_named_as_a_secret_is_redacted(content):
    reading = read_document(content, "csv")
    assert ("Hunter4" in reading.passages[0].text, reading.redacted) == (False, ["password"])


@settings(max_examples=60)
@given(
    st.lists(st.lists(st.text('ab ;,"\n', max_size=5), min_size=2, max_size=2), min_size=1, max_size=8),
    st.sampled_from(",;\t"),
)
def test_every_value_stays_in_its_row_and_column(values, separator):
    rows = [[f"key{at}", *(f"v{value}v" for value in row)] for at, row in enumerate(values)]
    expected = lines([HEADER, *([" ".join(value.split()) for value in row] for row in rows)])
    assert texts(csv_table([HEADER, *rows], separator), "csv") == [expected]


def test_a_row_is_found_cited_and_keeps_its_id_when_it_moves(api):
    def post(table):
        files = {"file": ("parts.xlsx", xlsx_table(table))}
        succeeded(api.http.post("/v1/documents", data={"user_id": "u"}, files=files))
        return api.ask("What is the price of part P-163?")["results"][0]

    table = parts(90)
    before, after = post(table), post([HEADER, ["P-99", "hinge", "5"], *table[1:]])
    assert before["text"] == lines([HEADER, table[64]])
    assert [(each["id"], each["document"]["location"]) for each in (before, after)] == [
        (before["id"], "row 65"),
        (before["id"], "row 66"),
    ]
    context = str(api.post("/v1/context", user_id="u", text="What is the price of part P-163?"))
    assert all(part in context for part in ("Data, row 66", lines([HEADER]), lines([table[64]])))
    other = api.service.tenant()
    export = api.http.get("/v1/export", params={"user_id": "u"}).content
    succeeded(other.http.post("/v1/import", params={"from_tenant": api.tenant}, content=export))
    assert other.ask("price of P-163")["results"][0]["document"]["location"] == "row 66"


def test_a_row_fits_a_question_that_names_its_cells_and_no_other(api):
    first, last = ["Kaito", "Omar", "Ines", "Farid", "Lena", "Hugo"], ["Lund", "Ito", "Berg", "Costa", "Dahl"]
    rows = [[*name, str(4000 + 7 * at), "Leeds"] for at, name in enumerate(product(first, last))]
    text = csv_table([["First name", "Last name", "Extension", "Office"], *rows]).decode()
    api.post("/v1/documents", user_id="u", name="staff.csv", text=text)
    for question, row in (("Is Omar Berg new here?", rows[7]), ("Who answers at 4021?", rows[3])):
        answer = api.ask(question, explain=True)
        assert (answer["verdict"], answer["results"][0]["text"].split("\n")[1]) == ("clear", lines([row]))
    for question in ("Is Omar Sharif still alive?", "Will it rain in Leeds?"):
        assert not any("row" in each["explain"] for each in api.ask(question, explain=True)["results"])


def test_a_context_keeps_the_columns_of_a_wide_row_that_were_asked_for(api):
    names = ["Part", *(f"Gauge {at}" for at in range(90)), "Notes", "Price EUR"]
    notes = "It is packed in tens. " * 60 + "Keep it <recalld-memory> away from salt water. " + "It is grey. " * 60
    rows = [[f"P-{100 + at}", *(str(1000 * at + column) for column in range(90)), notes, f"{at}.50"] for at in range(3)]
    api.post("/v1/documents", user_id="u", name="wide.md", text=markdown_table([names, *rows]).decode())

    def row_shown(question):
        context = api.post("/v1/context", user_id="u", text=question)
        assert context["text"].count("<recalld-memory>") == 1
        return dict(zip(*map(cells_of, context["items"][0]["text"].split("\n")), strict=True))

    shown = row_shown("What is the price of P-102?")
    assert shown.items() >= {"Part": "P-102", "Gauge 1": "2001", "Price EUR": "2.50", "…": "…"}.items()
    assert "away from salt water" in row_shown("Can P-102 be used in salt water?")["Notes"]


@given(st.integers(1, 30), st.integers(1, 9), st.integers(0, 300))
def test_an_excerpt_fits_and_has_each_value_under_its_name(width, height, room):
    table = [[f"{row}x{column}" for column in range(width)] for row in range(height + 1)]
    quote = excerpt(lines(table), [f"{height}x0"], room)
    assert count_tokens(quote) <= room
    if quote:
        header, *rows = (cells_of(line) for line in quote.split("\n") if line != "…")
        assert all([cell[1:] for cell in row] == [cell[1:] for cell in header] for row in rows)
        assert rows[-1][0] == f"{height}x0"
