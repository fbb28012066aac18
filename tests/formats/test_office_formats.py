from datetime import datetime, time

import docx
import openpyxl
import pptx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml.ns import nsdecls
from openpyxl.chart import BarChart

from ingestion.readers.workbook.number_formats import displayed
from rag.errors import Refusal
from tests.support.office import run, saved, word_with
from tests.support.reading import read, tables, texts

BODY = "Staff may ask for this in writing, and will have an answer within the month."


def test_word_headings_lists_and_merged_cells():
    file = docx.Document()
    file.styles.add_style("House Head", WD_STYLE_TYPE.PARAGRAPH).font.bold = True
    file.add_heading("Travel rules", 0)
    file.add_heading("Hotels", 1)
    file.add_paragraph().add_run("Booking").bold = True
    file.add_paragraph(BODY)
    file.add_paragraph("Ask first", style="List Bullet")
    file.add_paragraph("Keep the bill", style="List Bullet")
    file.add_paragraph("Caps", style="House Head")
    table = file.add_table(3, 3)
    table.cell(0, 1).merge(table.cell(0, 2)).text = "Night"
    for (row, column), text in {
        (1, 0): "Band",
        (1, 1): "City",
        (1, 2): "Town",
        (2, 0): "A",
        (2, 1): "90",
        (2, 2): "70",
    }.items():
        table.cell(row, column).text = text
    file.sections[0].footer.paragraphs[0].text = "Last updated 3 March 2030   Page 1 of 2"
    document = read(saved(file), "no suffix")
    assert (document.title, str(document.updated)) == ("Travel rules", "2030-03-03")
    assert [(block.text, block.path) for block in document.blocks if block.type == "list"] == [
        ("• Ask first\n• Keep the bill", ["Hotels", "Booking"])
    ]
    assert [(block.path, block.table.column_labels()) for block in document.blocks if block.table] == [
        (["Hotels", "Caps"], [["Band"], ["Night", "City"], ["Night", "Town"]])
    ]


def test_word_text_that_is_in_force():
    deleted = "<w:del><w:r><w:delText>3</w:delText></w:r></w:del>"
    file = word_with(
        f"<w:p>{run('You get ')}{deleted}<w:ins>{run('5')}</w:ins>{run('9', '<w:vanish/>')}{run(' days.')}</w:p>",
        f"<w:sdt><w:sdtPr/><w:sdtContent><w:p>{run('In a control.')}</w:p></w:sdtContent></w:sdt>",
        f"<w:p><w:r><w:pict><w:txbxContent><w:p>{run('In a box.')}</w:p></w:txbxContent></w:pict></w:r></w:p>",
        f'<w:p>{run("The cap is 40.")}<w:r><w:footnoteReference w:id="2"/></w:r></w:p>',
    )
    notes = (
        f'<w:footnotes {nsdecls("w")}><w:footnote w:id="2"><w:p>{run("Before tax.")}</w:p></w:footnote></w:footnotes>'
    )
    part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes.encode(), file.part.package)
    file.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    expected = ["You get 5 days.", "In a control.", "In a box.", "The cap is 40. [1]", "[1] Before tax."]
    assert texts(read(saved(file), "a.docx")) == expected


def test_word_paragraphs_lined_up_with_tabs_are_a_table():
    file = docx.Document()
    for line in ("Meal\t\tCap", "Lunch\t\t15", "Late dinner\t30", BODY):
        file.add_paragraph(line)
    assert tables(read(saved(file), "a.docx"))[0].rows == [["Meal", "Cap"], ["Lunch", "15"], ["Late dinner", "30"]]


def test_slides_with_notes_a_merged_cell_and_a_hidden_slide():
    deck = pptx.Presentation()
    first, hidden = (deck.slides.add_slide(deck.slide_layouts[5]) for _ in range(2))
    first.shapes.title.text, hidden.shapes.title.text = "Meals", "Draft"
    hidden.element.set("show", "0")
    first.notes_slide.notes_text_frame.text = BODY
    table = first.shapes.add_table(3, 3, 0, 0, 900, 900).table
    for row, cells in enumerate([["Zone", "Meal", "Cap"], ["North", "Lunch", "15"], ["", "Dinner", "30"]]):
        for column, text in enumerate(cells):
            table.cell(row, column).text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    document = read(saved(deck), "deck.pptx")
    assert [(block.type, block.page, block.path) for block in document.blocks[1:]] == [
        ("table", 1, ["Meals"]),
        ("paragraph", 1, ["Meals"]),
    ]
    assert tables(document)[0].filled()[2] == ["North", "Dinner", "30"]
    assert document.warnings == ["Slide 2 is hidden, and was not read."]
    with pytest.raises(Refusal, match="POLICYBOT_MAX_PAGES"):
        read(saved(deck), "deck.pptx", max_pages=1)


@pytest.fixture(scope="module")
def workbook():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Pensions"
    rows = [["Rates for 2030"], [], ["Code", "Share", None, "From", "Draft"], [None, "Staff", "Firm"]]
    rows += [[42, 0.125, 0.2, datetime(2030, 4, 2), "secret"], [7, 0.05, "=VLOOKUP(B6,A1:B2,2)", datetime(2030, 5, 1)]]
    for row in rows:
        sheet.append(row)
    for area in ("B3:C3", "A3:A4", "D3:D4"):
        sheet.merge_cells(area)
    for column, look in zip("ABCD", ("00000", "0.0%", "0%", "dd/mm/yyyy"), strict=True):
        sheet[f"{column}5"].number_format = sheet[f"{column}6"].number_format = look
    sheet.column_dimensions["E"].hidden = True
    book.create_sheet("Workings").sheet_state = "hidden"
    book["Workings"]["A1"] = "secret"
    book.create_sheet("Trend").add_chart(BarChart())
    return saved(book)


def test_a_workbook_is_read_as_displayed(workbook):
    document = read(workbook, "renamed.csv")
    (table,) = tables(document)
    assert (document.blocks[-1].path, table.caption) == (["Pensions"], "Rates for 2030")
    assert table.column_labels() == [["Code"], ["Share", "Staff"], ["Share", "Firm"], ["From"]]
    assert table.rows[2] == ["00042", "12.5%", "20%", "2 April 2030"]


def test_what_a_workbook_hides_or_has_not_calculated_is_named(workbook):
    document = read(workbook, "a.xlsx")
    assert "secret" not in " ".join(texts(document))
    formulas, columns, sheet, chart = document.warnings
    assert '"Trend" has only pictures or charts' in chart
    assert "no saved result (1)" in formulas and "hidden columns" in columns and '"Workings" is hidden' in sheet


@pytest.mark.parametrize("limit", ["max_unpacked_bytes", "max_cells"])
def test_a_workbook_over_a_limit(workbook, limit):
    with pytest.raises(Refusal, match=f"POLICYBOT_{limit.upper()}"):
        read(workbook, "a.xlsx", **{limit: 5})


@pytest.mark.parametrize(
    ("value", "number_format", "expected"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (1200.0, "General", "1200"),
        (2.675, "0.00", "2.68"),
        (1234567.5, '"$"#,##0', "$1,234,568"),
        (-1200, "#,##0.00_);(#,##0.00)", "(1,200.00)"),
        (-5, "0;[Red]0", "-5"),
        (0, '_(* #,##0_);_(* \\(#,##0\\);_(* "-"??_);_(@_)', "-"),
        (950.5, "[$£-809]#,##0.00", "£950.50"),
        (950, "#,##0\\ [$EUR]", "950 EUR"),
        (2_500_000, '0.0,,"m"', "2.5m"),
        (12, '0 "days"', "12 days"),
        (12, '0"%"', "12%"),
        (2025550101, "[<=9999999]###-####;(###) ###-####", "(202) 555-0101"),
        (1.5, "# ?/?", "1.5"),
        (True, "General", "TRUE"),
        (datetime(2030, 4, 2), "mm-dd-yy", "2 April 2030"),
        (datetime(2030, 4, 2), "mmm-yy", "April 2030"),
        (datetime(2030, 4, 2), "dddd", "Tuesday"),
        (datetime(2030, 4, 2, 14, 30), "d/m/yy h:mm AM/PM", "2 April 2030 2:30 PM"),
        (time(9, 5), "hh:mm", "09:05"),
    ],
)
def test_number_formats(value, number_format, expected):
    assert displayed(value, number_format) == expected
