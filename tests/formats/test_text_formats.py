from email.message import EmailMessage

import pytest

from rag.documents import Span
from rag.errors import Refusal
from tests.support.reading import read, tables, texts

ROWS = [
    ["Site", "Rate", "Code"],
    ["Orléans", "£1,200.50", "00042"],
    ["York", "£900.00", "00007"],
    ["Hull", "£80.00", "00100"],
]
CSV = 'Site,Rate,Code\nOrléans,"£1,200.50",00042\nYork,£900.00,00007\nHull,£80.00,00100\n'


def joined(separator):
    return "\n".join(separator.join(row) for row in ROWS)


@pytest.mark.parametrize(
    ("content", "name"),
    [
        *((CSV.encode(encoding), "r.csv") for encoding in ("utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le")),
        *((CSV.replace("\n", end), "r.csv") for end in ("\r\n", "\r", "\n\n", ",,\n", "\n,,\n")),
        *((joined(separator), "r.csv") for separator in (";", "\t", "|", "; ")),
        ("sep=;\n" + joined(";"), "r.csv"),
        ("Rates for 2030,,\n\n" + CSV, "r.csv"),
        ("Rates, by site\nExported by,Finance\n" + CSV, "r.csv"),
        (CSV.replace("00042", '="00042"'), "r.csv"),
        (CSV, "rates"),
        (f"```csv\n{CSV}```\n", "r.csv"),
        (CSV.replace("é", "e\u0301").replace("900", "９００").replace("Hull", "\x1b[32mHull\x1b[0m"), "r.csv"),
        (f"Our rates:\n\n{joined(chr(9))}\n\nAsk us.", "r.txt"),
        ("Site\t\tRate\t\tCode\nOrléans\t£1,200.50\t00042\nYork\t\t£900.00\t\t00007\nHull\t\t£80.00\t\t00100", "r.txt"),
        ("\n".join(f"{site:10}{rate:>10}   {code}" for site, rate, code in ROWS), "r.txt"),
        ("+---+---+---+\n" + "".join(f"| {' | '.join(row)} |\n+---+---+---+\n" for row in ROWS), "r.txt"),
        (joined(" | ").replace("\n", "\n--- | --- | ---\n", 1).replace("York", "**York**"), "r.md"),
        ("<table><tr><td>" + joined("<td>").replace("\n", "<tr><td>") + "</table>", "r.xls"),
    ],
)
def test_the_same_table_however_it_was_saved(content, name):
    (table,) = tables(read(content, name))
    assert (table.rows, table.header_rows) == (ROWS, 1)


def test_tables_stacked_and_side_by_side_in_one_sheet():
    sheet = "Meals,,,Hotels,\nMeal,Cap,,City,Cap\nLunch,15,,Oban,90\nDinner,30,,Rye,95\n"
    sheet += "\nMileage\nVehicle,Rate\nCar,0.45\nBike,0.20"
    found = [(table.caption, table.rows[1]) for table in tables(read(sheet, "caps.csv"))]
    assert found == [("Meals", ["Lunch", "15"]), ("Hotels", ["Oban", "90"]), ("Mileage", ["Car", "0.45"])]


def test_a_short_upper_header_is_not_taken_for_a_preamble():
    (table,) = tables(read("Band,Hotel cap 2030,,\n,City,Town,Village\nA,90,70,60\nB,80,60,50\n", "caps.csv"))
    assert table.column_labels()[3] == ["Hotel cap 2030", "Village"]


def test_export_details_above_a_table_of_words_are_not_its_header():
    sheet = "Report,Wardens\nOwner,Facilities\n\nName,Site,Floor,Shift\nMira,Leeds,Top,Day\nTom,York,Ground,Night\n"
    assert tables(read(sheet, "w.csv"))[-1].rows[0] == ["Name", "Site", "Floor", "Shift"]


def test_blanks_keep_their_place_in_a_table_lined_up_by_spaces():
    (table,) = tables(read("Grade   Year 1   Year 2\nA          100      110\nB                   210\n", "pay.txt"))
    assert table.rows[2] == ["B", "", "210"]


def test_a_csv_row_with_too_many_values_is_named():
    document = read("Site,Rate\nYork,900\nHull,1,200\nRye,700\n", "r.csv")
    assert document.warnings[0].startswith("Row 3: more values than the header")


def test_dates_saved_as_day_counts_are_named():
    (warning,) = read("Holiday,Date,Paid to date\nNew Year,47484,41000\nHarvest,47765,42000\n", "h.csv").warnings
    assert warning.startswith('The column "Date" has numbers such as 47484')


def test_wrapped_text_becomes_headings_paragraphs_and_lists():
    text = """Leave
=====

1. SICK LEAVE
   Tell your manager before nine on the first day.  You need a note
   after five days.  Keep a copy.

Bring these with you on the day that you come back to the office:
  a)  the note from your doctor, signed and dated by the surgery
      that issued it
  b)  your badge
"""
    assert [(block.type, block.text) for block in read(text, "leave.txt").blocks] == [
        ("heading", "Leave"),
        ("heading", "1. SICK LEAVE"),
        ("paragraph", "Tell your manager before nine on the first day. You need a note after five days. Keep a copy."),
        ("paragraph", "Bring these with you on the day that you come back to the office:"),
        ("list", "a) the note from your doctor, signed and dated by the surgery that issued it\nb) your badge"),
    ]


def test_markdown_is_read_as_displayed():
    document = read(
        "---\ntitle: Gifts\n---\n"
        "The cap is ~~£20~~ **£25** &amp; [ask us](mailto:gifts@example.org) or see [the form][f] for <name>.\n\n"
        "- one\n  - *nested*\n\n```\n# not a heading\n```\n\n[f]: https://example.org/form\n"
    )
    assert document.title == "Gifts"
    assert texts(document) == [
        "The cap is £25 & ask us (gifts@example.org) or see the form (https://example.org/form) for <name>.",
        "- one\n  - nested",
        "# not a heading",
    ]


def test_a_markdown_row_keeps_nils_escaped_bars_and_extra_cells():
    (table,) = tables(read("| A | B |\n|---|---|\n| - | - |\n| x \\| y | 1 | 2 |\n"))
    assert table.rows[1:] == [["-", "-", ""], ["x | y", "1", "2"]]


def test_html_keeps_spans_and_folded_parts_and_drops_what_is_not_shown():
    document = read(
        """<html><head><title>Pay</title><style>p {}</style></head><body><nav>Home</nav><script>x = 1</script>
        <p hidden>Old rate</p><p><b>Bands</b></p>
        <figure><table><caption>Monthly pay</caption>
        <thead><tr><th rowspan=2>Band<th colspan=2>Salary<tr><th>Min<th>Max</thead>
        <tr><td>A<td>500<sup>1</sup><td><del>550</del> 600</table></figure>
        <details><summary>Who approves?</summary>
        <ol type=a><li>Your manager<ul><li>in writing</ul><li>Finance</ol></details>
        """,
        "page.txt",
    )
    (table,) = tables(document)
    assert (document.title, table.caption, table.header_rows) == ("Pay", "Monthly pay", 2)
    assert table.rows == [["Band", "Salary", ""], ["", "Min", "Max"], ["A", "500 (1)", "600"]]
    assert table.spans == [Span(row=0, column=0, rows=2), Span(row=0, column=1, columns=2)]
    assert texts(document, "heading") == ["Bands", "Who approves?"]
    assert texts(document, "list") == ["a. Your manager\n  • in writing\nb. Finance"]
    assert texts(document, "paragraph") == ["Monthly pay"]


def test_a_layout_table_is_not_a_table():
    inner = "<table><tr><td>Meal<td>Cap<tr><td>Lunch<td>15</table>"
    document = read(f"<table><tr><td>Menu<td><h2>Meals</h2>{inner}</table>", "p.html")
    assert [table.rows for table in tables(document)] == [[["Meal", "Cap"], ["Lunch", "15"]]]


def test_an_email_keeps_its_table_and_names_its_attachment():
    message = EmailMessage()
    message["Subject"], message["From"] = "Café allowance", "Payroll <payroll@example.org>"
    message.set_content("See the table.")
    table = "<table><tr><th rowspan=2>Meal<th colspan=2>Cap<tr><th>City<th>Town<tr><td>Lunch<td>£15<td>£12</table>"
    message.add_alternative(table, subtype="html", charset="iso-8859-1")
    message.add_attachment(b"%PDF-1.4", maintype="application", subtype="pdf", filename="rules.pdf")
    document = read(message.as_bytes(), "message")
    assert document.title == "Café allowance"
    assert tables(document)[0].column_labels()[2] == ["Cap", "Town"]
    assert tables(document)[0].rows[2] == ["Lunch", "£15", "£12"]
    assert document.warnings == ["The attachment rules.pdf was not read: upload it by itself."]


@pytest.mark.parametrize(
    ("content", "name", "limits", "cause"),
    [
        (b"", "a.pdf", {}, "empty"),
        (b" \n\n", "a.txt", {}, "empty"),
        (b"<html><body><script>app()</script>", "a.html", {}, "empty"),
        (bytes(range(256)) * 4, "a.bin", {}, "not supported"),
        (bytes(range(256)) * 4, "a.pdf", {}, "damaged"),
        (b"PK\x03\x04 cut short", "a.docx", {}, "truncated"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "a.xlsx", {}, "password"),
        (b"\xd0\xcf\x11\xe0....", "a.doc", {}, "damaged"),
        (b"{\\rtf1 hel", "a.doc", {}, "truncated"),
        (b'a,b\n1,"2\n3,4\n', "a.csv", {}, "on line 2 is never closed"),
        (CSV, "a.csv", {"max_bytes": 10}, "POLICYBOT_MAX_BYTES"),
        (CSV, "a.csv", {"max_cells": 11}, "POLICYBOT_MAX_CELLS"),
        ("<table><tr><td colspan=999>a<td>b</table>", "a.html", {"max_cells": 500}, "POLICYBOT_MAX_CELLS"),
        ("<div>" * 5000 + "text", "a.html", {}, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_refusal_names_the_cause(content, name, limits, cause):
    with pytest.raises(Refusal, match=cause):
        read(content, name, **limits)


def test_the_longest_line_of_a_list_of_people_is_not_taken_for_a_wrapped_one():
    lines = ["Ida Quill, Harbour Master and Warden of the Lights, 212-555-0170", "Tom Reeve, Pilot, 212-555-0171"]
    assert [block.text for block in read("\n".join(lines), "people.txt").blocks] == ["\n".join(lines)]
