"""Links, strike-outs, ticks, colours and stamps, in each format that can have them."""

from pathlib import Path

import docx
import openpyxl
import pptx
import pytest
import xlsxwriter
from pptx.util import Cm

from ingestion.readers import converted
from ingestion.readers.links import with_address
from rag.errors import Refusal
from tests.support.office import (
    element,
    field,
    fill,
    rich_slides,
    rich_word,
    rich_workbook,
    run,
    saved,
    word_with,
)
from tests.support.reading import read, tables, texts

SAMPLES = Path(__file__).parent / "samples"
MADE_HERE = {"docx": rich_word, "xlsx": rich_workbook, "pptx": rich_slides}
needs_libreoffice = pytest.mark.skipif(not converted.libreoffice(), reason="LibreOffice is not installed")
LONG = "Staff may ask for this in writing, and will have an answer from their manager within the month."


def sample(suffix):
    data = MADE_HERE[suffix]() if suffix in MADE_HERE else (SAMPLES / f"rules.{suffix}").read_bytes()
    return read(data, "rules")


@pytest.mark.parametrize("suffix", ["docx", "odt", "rtf", pytest.param("doc", marks=needs_libreoffice)])
def test_a_text_is_read_alike_in_every_format(suffix):
    document = sample(suffix)
    assert texts(document, "paragraph") == [
        "The grant is £650.",
        "Apply on the portal (https://hr.example/move) or ask Ines (moves@hr.example).",
        "Claims close after 90 days.",
        "1.1 Staff who leave within a year repay the grant.",
        "1.2 Nothing is repaid in these cases:",
        "Agents’ fees are not paid.",
    ]
    assert (texts(document, "heading"), texts(document, "list")[1]) == (
        ["Relocation", "1. Repayment"],
        "(a) redundancy;\n(b) ill health.",
    )
    assert [row.cells for row in tables(document)[0].data_rows()] == [
        ["North", "Oban", "✓"],
        ["North", "Wick", "✗"],
        ["South", "Rye", "✓"],
    ]


@pytest.mark.parametrize("suffix", ["docx", "odt"])
def test_a_texts_boxes_and_watermark(suffix):
    document = sample(suffix)
    assert (texts(document, "list")[0], document.status) == ("☑ Van hire\n☐ (not ticked) Storage", "DRAFT")


def test_rtf_boxes_symbols_and_watermark():
    box = r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres%d\ffdefres0}}}{\fldrslt}}"
    art = r"{\header{\shp{\*\shpinst{\sp{\sn gtextUNICODE}{\sv DRAFT}}}}\par}"
    document = read(rf"{{\rtf1\ansi{art}{box % 1} Caf\'e9\par{box % 25} Cap \u8364?5{{\v 9}}\par}}", "a.rtf")
    assert (texts(document), document.status) == (["☑ Café\n☐ (not ticked) Cap €5"], "DRAFT")


def test_a_doc_file_names_the_program_that_it_needs(monkeypatch):
    monkeypatch.setattr(converted, "PROGRAMS", ())
    with pytest.raises(Refusal, match="needs LibreOffice"):
        sample("doc")


@pytest.mark.parametrize("suffix", ["xlsx", "ods", "xls"])
def test_a_workbook_is_read_alike_in_every_format(suffix):
    document = sample(suffix)
    (table,) = tables(document)
    assert table.rows == [
        ["Hotel", "Night", "Week", "From", "Pets", "Booking", "Colour key"],
        ["Quay", "90", "567", "2 April 2030", "✓", "Desk (https://quay.example/book)", "Preferred"],
        ["Mill", "70", "441", "3 April 2030", "✗", "Email", "Last resort"],
        ["Tarn", "80", "504", "6 April 2030", "✓", "Desk", ""],
    ]
    assert texts(document)[-1].startswith("Note: Tarn, Night, 80: ") and texts(document)[-1].endswith("is extra.")
    assert document.warnings == [
        'In the sheet "Hotels", hidden rows (1) were not read.',
        'In the sheet "Hotels", struck-out text was left out.',
    ]


@pytest.mark.parametrize("suffix", ["pptx", "odp"])
def test_a_slide_is_read_alike_in_every_format(suffix):
    assert texts(sample(suffix)) == ["Parties", "The cap is £15, through the shop (https://shop.example/party)."]


def test_a_slides_columns_are_read_in_turn_and_its_stamp_is_a_status():
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[6])
    for left, top, text in ((13, 6, "B two."), (1, 3, "A one."), (13, 3, "B one."), (1, 6, "A two."), (5, 9, "DRAFT")):
        box = slide.shapes.add_textbox(Cm(left), Cm(top), Cm(10), Cm(2))
        box.text_frame.text, box.rotation = text, 315 if text == "DRAFT" else 0
    document = read(saved(deck), "a.pptx")
    assert (texts(document, "paragraph"), document.status) == (["A one.", "A two.", "B one.", "B two."], "DRAFT")


def written_by_a_program(tmp_path, write):
    book = xlsxwriter.Workbook(tmp_path / "a.xlsx")
    write(book.add_worksheet("Fees"), book)
    book.close()
    return read((tmp_path / "a.xlsx").read_bytes(), "a.xlsx")


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("=B2*12", "48"),
        ("=-B2^2+SUM(B2:B3)/4", "18.5"),
        ("=IF(B2>5,1,Other!A1*B2)", "12"),
        ("=ROUND(2.675*B2/4,2)", "2.68"),
        ("=B2-4", "0"),
        ('=HYPERLINK("https://hr.example/a","Form")', "Form (https://hr.example/a)"),
        ("=VLOOKUP(A2,A1:B3,2)", "#N/A"),
        ("=C2+1", "#N/A"),
        ("=B2/0", "#N/A"),
        ("=A2*2", "#N/A"),
        ("=9^9^9^9", "#N/A"),
    ],
)
def test_a_formula_saved_with_a_dummy_zero_is_worked_out_or_left_unread(tmp_path, formula, expected):
    def write(sheet, book):
        for number, row in enumerate([["Size", "Month", "Year"], ["Small", 4, formula], ["Large", 6, 72]]):
            sheet.write_row(number, 0, row)
        book.add_worksheet("Other").write(0, 0, 3)

    document = written_by_a_program(tmp_path, write)
    assert tables(document)[0].rows[1][2] == expected
    assert bool(document.warnings) == (expected == "#N/A")


def test_a_sheets_text_box_and_header_and_the_rows_that_a_filter_hides(tmp_path):
    def write(sheet, book):
        for number, row in enumerate([["Town", "Cap"], ["Oban", 90], ["Rye", 70]]):
            sheet.write_row(number, 0, row)
        sheet.autofilter("A1:B3")
        sheet.filter_column("A", "x == Oban")
        sheet.set_row(2, options={"hidden": True})
        sheet.insert_textbox("E2", "Book a week ahead.")
        sheet.set_header("&CSUPERSEDED")

    document = written_by_a_program(tmp_path, write)
    assert texts(document)[1:] == ["Town | Cap\nOban | 90\nRye | 70", "Book a week ahead."]
    assert (document.status, document.warnings) == ("SUPERSEDED", [])


def test_a_colour_that_no_legend_explains_adds_nothing():
    book = openpyxl.Workbook()
    for row in (["Key", "Holder"], ["Red: front door", "Mira"], ["Store", "Tom"], ["Safe", "Ada"]):
        book.active.append(row)
    for cell, colour in (("A2", "FF0000"), ("A3", "EE0000"), ("A4", "00FF00")):
        book.active[cell].fill = openpyxl.styles.PatternFill("solid", fgColor=colour)
    assert tables(read(saved(book), "a.xlsx"))[0].rows[2] == ["Store", "Tom"]


def test_word_equations_controls_and_contents():
    fraction = "<m:f><m:num><m:r><m:t>pay+bonus</m:t></m:r></m:num><m:den><m:r><m:t>52</m:t></m:r></m:den></m:f>"
    state = '<w:sdtPr><w14:checkbox><w14:checked w14:val="1"/></w14:checkbox></w:sdtPr>'
    box = f"<w:sdt>{state}<w:sdtContent>{run('☒')}</w:sdtContent></w:sdt>"
    file = word_with(
        f"<w:p>{field('TOC', run('Weekly pay 3'))}</w:p>",
        f"<w:p>{run('A week is ')}<m:oMath>{fraction}</m:oMath></w:p>",
        f"<w:p>{box}{run('Paid')}</w:p>",
    )
    assert texts(read(saved(file), "a.docx")) == ["A week is (pay+bonus) / 52", "☑ Paid"]


def test_a_word_table_inside_another_follows_it_under_its_labels():
    file = docx.Document()
    outer = file.add_table(3, 2)
    fill(outer, [["Benefit", "Amount"], ["Meals", "By grade:"], ["Taxis", "At cost"]])
    fill(outer.cell(1, 1).add_table(3, 2), [["Grade", "Cap"], ["A", "15"], ["B", "20"]])
    first, inner = tables(read(saved(file), "a.docx"))
    assert (first.rows[1], inner.rows[2]) == (["Meals", "By grade:"], ["B", "20"])
    assert inner.caption == "Meals, Amount, By grade"


def test_columns_laid_out_in_a_word_table_are_sections():
    file = docx.Document()
    table = file.add_table(2, 2)
    fill(table, [["Before", "After"], [LONG, LONG.upper()]])
    for cell in table.rows[1].cells:
        cell.add_paragraph("Keep the receipt.", "List Bullet")
    lists = [block for block in read(saved(file), "a.docx").blocks if block.type == "list"]
    assert [block.path for block in lists] == [["Before"], ["After"]]


def test_a_word_cells_colour_with_a_legend():
    file = docx.Document()
    table = file.add_table(3, 3)
    fill(table, [["Desk", "Monday", "Friday"], ["Payroll", "", "Mira"], ["Travel", "Tom", "Ada"]])
    for place in ((1, 1), (2, 2)):
        table.cell(*place)._tc.get_or_add_tcPr().append(element('<w:shd w:fill="FFC000"></w:shd>'))
    file.add_paragraph("Amber = by phone only")
    assert tables(read(saved(file), "a.docx"))[0].rows[1:] == [
        ["Payroll", "by phone only", "Mira"],
        ["Travel", "Tom", "Ada (by phone only)"],
    ]


@pytest.mark.parametrize(
    ("label", "target", "expected"),
    [
        ("the form. ", "https://a.example/x y", "the form (https://a.example/x%20y). "),
        ("https://a.example/x", "https://a.example/x", "https://a.example/x"),
        ("a.example/x", "https://a.example/xy", "a.example/x (https://a.example/xy)"),
        ("data.example", "https://a.example", "data.example (https://a.example)"),
        ("bank", "https://bank.example@other.example/", "bank (https://other.example/)"),
        ("form", "https://www.google.com/url?q=https://a.example/f&sa=D", "form (https://a.example/f)"),
        ("ring us", "tel:+442079460101", "ring us (+442079460101)"),
        ("form", "javascript:alert(1)", "form"),
        ("form", "../forms/leave.md", "form"),
        ("form", "https://[bad", "form"),
    ],
)
def test_how_a_link_is_spelled(label, target, expected):
    assert with_address(label, target) == expected


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (
            '<base href="https://hr.example/a/"><p>Use <a href="f">this</a>, <a href="#b">below</a>.',
            "Use this (https://hr.example/a/f), below.",
        ),
        ("<style>.c1{text-decoration:line-through}</style><p>Cap <span class=c1>£5 </span>£9.", "Cap £9."),
        ("<style>@media print{.c1{display:none}}</style><p>Cap <span class=c1>£5</span>.", "Cap £5."),
        (
            "<style>.old{display:none}.tab{display:none}</style><p>Cap <i class=old>£5</i><i class=tab>£9</i>.",
            "Cap £9.",
        ),
        ("<ul><li><input type=checkbox checked>Gym<li><input type=checkbox>Spa</ul>", "☑ Gym\n☐ (not ticked) Spa"),
        ('<ul class="inline-task-list"><li class="checked">Gym<li>Spa</ul>', "☑ Gym\n☐ (not ticked) Spa"),
        ('<ul><li><div class="checkbox checkbox-off"></div> Spa</ul>', "☐ Spa"),
        ("<p>Cap\x0c<s>£5</s>&#11;£9&#x1F;&#163;.", "Cap £9 £."),
        ("<p>Wait <select><option>5 days<option selected>9 days</select>.", "Wait 9 days."),
        (
            '<table><tr><th>Use<th>Car<tr><td>Work<td><i class="fa fa-check"></i><tr><td>Home<td><img alt="No">',
            "Use | Car\nWork | ✓\nHome | ✗",
        ),
        (
            '<p>Cap £9.<a href="#cmnt1" id="cmnt_ref1">[a]</a><div><p><a id="cmnt1">[a]</a>Raise it?<p>No.</div>',
            "Cap £9.",
        ),
        ('<ul><li><a href="#a">Pay</a><li><a href="#b">Leave</a><li><a href="#c">Travel</a></ul><p>Cap £9.', "Cap £9."),
    ],
)
def test_html_as_a_browser_shows_it(markup, expected):
    assert texts(read(f"<html>{markup}", "a.html")) == [expected]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Cap <del>£5</del> <s>£6</s> £9.", ["Cap £9."]),
        ("<del>\n\nOld rule.\n\n</del>\n\nNew rule.", ["New rule."]),
        ("- [x] Gym\n- [ ]  Spa", ["☑ Gym\n☐ (not ticked) Spa"]),
        ("- [ ] Return the badge\n- [ ] Sign", ["☐ Return the badge\n☐ Sign"]),
        ("1. Ask.\n1. Wait.\n\n   It takes a week.\n\n1. Book.", ["1. Ask.\n2. Wait. It takes a week.\n3. Book."]),
        ('!!! warning "Late claims"\n    They are refused.', ["Late claims", "They are refused."]),
        (":::tip\nAsk early.\n:::\n\n> [!NOTE]\n> Or late.", ["Ask early.", "Or late."]),
        ('{{% note %}}\nSee [pay]({{< ref "pay" >}}).{: .big}\n{{% /note %}}', ["See pay."]),
        ("{% comment %}\nNot yet.\n{% endcomment %}\n[TOC]\n\nType `{{ name }}`.", ["Type {{ name }}."]),
        (
            'Ask in {% channel "people-ops" %} or [the Help\nDesk]({% page "/desk" %}).',
            ["Ask in people-ops or the Help Desk."],
        ),
        (f"# Chapter 5\n\n# Conduct\n\n{LONG}", ["Chapter 5: Conduct", LONG]),
        ("The cap is 40.[^1]\n\n[^1]: Net.", ["The cap is 40. [1]", "[1] Net."]),
        ("- [Pay](#pay)\n- [Leave](#leave)\n  - [Sick](#sick)\n\nCap £9.", ["Cap £9."]),
        ("## [Form](https://a.example/f)\n\nSign it.", ["Form", "Form (https://a.example/f)", "Sign it."]),
    ],
)
def test_markdown_as_a_site_shows_it(source, expected):
    assert texts(read(source)) == expected


def test_front_matter_dates_the_document_and_is_not_text():
    document = read(
        "---\ntitle: Pay\ndraft: true\nlast_updated: 2030-03-04\ntags:\n- a\n---\nThe cap is {{ site.cap }}."
    )
    assert (document.title, document.status, str(document.updated)) == ("Pay", "DRAFT", "2030-03-04")
    assert (texts(document), len(document.warnings)) == (["The cap is …."], 1)


@pytest.mark.parametrize(
    ("opening", "expected"),
    [
        ("**DRAFT - not for circulation**\n\n# Pay", "DRAFT"),
        ("# Pay (superseded)", "SUPERSEDED"),
        ("# Pay\n\n|Owner|Finance|\n|---|---|\n|Status|Withdrawn|", "WITHDRAWN"),
        ("# Pay\n\n## Retired", ""),
        ("# Draft contracts", ""),
    ],
)
def test_a_status_in_words(opening, expected):
    assert read(f"{opening}\n\n{LONG}").status == expected


SECTIONS = "".join(f"## {name}\n\n{LONG}\n\n" for name in ("Pay", "Leave", "Travel"))


@pytest.mark.parametrize(
    ("front", "kept"),
    [
        ("## Contents\n\n- Pay\n- Leave\n- Travel", False),
        ("Table of contents\n\nPay 2\n\nLeave 5\n\nTravel 9", False),
        ("You can claim for:\n\n- Pay\n- Leave\n- Travel", True),
        ("## Contents\n\n- Plasters\n- Gloves\n- Scissors", True),
    ],
)
def test_a_list_of_contents_goes_but_a_list_of_things_stays(front, kept):
    assert (texts(read(f"{front}\n\n{SECTIONS}")) != texts(read(SECTIONS))) == kept


def test_a_table_of_contents_goes_though_its_last_entry_runs_on():
    entries = "".join(
        f"| {number} | Chapter {letter} | {2 * number} |\n" for number, letter in enumerate("ABCDEFGHIJ", 1)
    )
    front = f"## Index\n\n| No. | Chapter | Page |\n|---|---|---|\n{entries}| | Annexes: {'a form, ' * 30} | |"
    assert texts(read(f"{front}\n\n{SECTIONS}")) == texts(read(SECTIONS))


def test_garbled_text_is_named():
    (warning,) = read(f"## Meals\n\nThe cafÃ© cap is Â£9. {LONG}").warnings
    assert warning.startswith('Some text came out garbled (under "Meals"), as in “The cafÃ©')
