from datetime import date

import pytest

from ingestion.structure.document import structure
from rag.documents import Block, Document, Span, Table
from tests.support.reading import markdown_table, read, tables, texts

BODY = "Staff may ask for this in writing, and will have an answer within the month."
RATES = markdown_table("Grade|Rate", "A|1,100", "B|1,200")


def from_grid(*rows, spans=()):
    """As from a reader that knows nothing of headers."""
    table = Table(rows=[row.split("|") for row in rows], spans=list(spans))
    return structure(Document(name="grid.pdf", blocks=[Block(type="table", text="", table=table)]))


def labels(table):
    return ["/".join(column) for column in table.column_labels()]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["Name|Office", "Mira|Leeds", "Tom|York"], 1),
        (["New Year|1 January 2030", "Harvest|9 October 2030", "Midwinter|21 December 2030"], 0),
        (["Hotel|120", "Meals|45", "Taxi|30"], 0),
        (["Owner:|Finance", "Scope:|All staff"], 0),
        (["Grade|1|2|3", "A|500|510|520", "B|600|610|620"], 1),
        (["Item|2030|2029", "Rent|900|850", "Power|70|60"], 1),
        (["Grade|2030|2031", "A|2000|2050", "B|2080|2095"], 1),
        (["Grade|Min|Max", "A|1950|2050", "B|2,500|2,900", "C|3,000|3,400"], 1),
        (["Name|From|To", "Mira|2030|2031", "Tom|2031|2032"], 1),
        (["Policy owner|Finance", "Effective date|1 May 2030", "Applies to|All staff"], 0),
        (["Plan|Cost|", "Basic|To be agreed|new", "Plus|20|", "Max|30|"], 1),
        (["Grade|Allowance", "A|2000", "B|2,500", "C|3,000"], 1),
        (["Grade|Bonus|Car", "Intern|None|None", "A|100|200", "B|300|400", "C|500|600"], 1),
        (["|Bronze|Silver|Gold", "Excess|Set by age|None|None", "Scan|90|60|30", "Visit|40|20|10"], 1),
        (["|Lowest|Highest", "Grade|Hourly rate|Daily rate", "A|12|140", "B|14|160"], 2),
        (["|2030|2029", "Fixed costs:||", "Rent|900|850", "Power|70|60"], 1),
        (["|2030|2029", "|US$000|US$000", "Rent|900|850", "Power|70|60"], 2),
        (["|Year ended June 30,|", "|2030|2029", "||(in thousands)", "Rent|900|850"], 3),
        (["Mira|mira@example.org", "Tom|tom@example.org", "Ada|ada@example.org"], 0),
    ],
)
def test_header_rows_are_counted(rows, expected):
    assert tables(from_grid(*rows))[0].header_rows == expected


@pytest.mark.parametrize(
    ("upper", "lower", "expected"),
    [
        (
            "|Hotel||Meals|",
            "Band|City|Town|Lunch|Dinner",
            ["Band", "Hotel/City", "Hotel/Town", "Meals/Lunch", "Meals/Dinner"],
        ),
        ("||2030||2029", "|Low|High|Low|High", ["", "2030/Low", "2030/High", "2029/Low", "2029/High"]),
        ("||Staff||", "|2030|2029|2028|2027", ["", "Staff/2030", "Staff/2029", "Staff/2028", "Staff/2027"]),
        ("||Annual||", "Band|Step|salary|Car|Fuel", ["Band", "Step", "Annual/salary", "Car", "Fuel"]),
    ],
)
def test_an_upper_label_reaches_over_its_columns(upper, lower, expected):
    assert labels(tables(from_grid(upper, lower, "A|10|20|30|40", "B|11|21|31|41"))[0]) == expected


def test_titles_tables_and_notes_in_one_grid_are_parted():
    rows = [
        "Day shift||",
        "Grade|Min|Max",
        "A|10|20",
        "B|11|21",
        "Night shift||",
        "Grade|Min|Max",
        "A|15|25",
        "B|16|26",
    ]
    day, night = tables(from_grid(*rows, "Note: rates are hourly||"))
    assert (day.caption, day.rows[1]) == ("Day shift", ["A", "10", "20"])
    assert (night.caption, night.rows[1:], night.notes) == (
        "Night shift",
        [["A", "15", "25"], ["B", "16", "26"]],
        ["Note: rates are hourly"],
    )


def test_a_row_in_words_does_not_start_a_table_and_a_repeated_header_goes():
    (table,) = tables(
        from_grid("Grade|Car|Fuel", "A|10|20", "B|On request|At cost", "Grade|Car|Fuel", "C|11|21", "D|12|22")
    )
    assert [row[0] for row in table.rows] == ["Grade", "A", "B", "C", "D"]


def test_a_header_parted_from_its_rows_is_put_on_each_group():
    def grid(*rows):
        return "<table>" + "".join("<tr><td>" + row.replace("|", "<td>") for row in rows) + "</table>"

    page = (
        grid("Grade|Min|Max")
        + "<p>Clerks</p>"
        + grid("A|10|20", "B|11|21")
        + "<p>Drivers</p>"
        + grid("A|30|40", "B|31|41")
    )
    found = [(table.caption, labels(table), len(table.rows)) for table in tables(read(page, "pay.html"))]
    assert found == [("Clerks", ["Grade", "Min", "Max"], 3), ("Drivers", ["Grade", "Min", "Max"], 3)]


def test_a_group_label_covers_its_rows_but_the_grid_stays_as_printed():
    (table,) = tables(
        from_grid("Zone|City|Rate", "North|Oban|90", "|Wick|80", "South|Rye|95", "|Deal|85", "|Total|350")
    )
    assert [row[0] for row in table.rows[1:]] == ["North", "", "South", "", ""]
    assert [row[0] for row in table.filled()[1:]] == ["North", "North", "South", "South", ""]


@pytest.mark.parametrize(
    "rows",
    [
        ["|2030|2029", "Rent|900|850", "Power|70|60", "|970|910"],
        ["Name|Role|Floor", "Mira|Payroll|Top", "|Help desk|Top", "Ada|Benefits|Top", "|Front desk|Ground"],
        ["Name|Fax|Office", "Mira|020 7946 0101|Leeds", "Tom||York", "Ada||Hull"],
    ],
)
def test_other_blanks_stay_blank(rows):
    assert tables(from_grid(*rows))[0].spans == []


def test_spans_survive_the_loss_of_a_title_row():
    spans = [Span(row=0, column=0, columns=3), Span(row=1, column=1, columns=2)]
    (table,) = tables(from_grid("Pay bands||", "Grade|Salary|", "|Min|Max", "A|10|20", "B|11|21", spans=spans))
    assert (table.caption, labels(table)) == ("Pay bands", ["Grade", "Salary/Min", "Salary/Max"])


def test_clauses_laid_out_in_a_grid_are_text():
    document = from_grid("1.0|PURPOSE", f"1.1|{BODY}", "2.0|SCOPE", f"2.1|{BODY}")
    assert [block.path for block in document.blocks if block.type == "paragraph"] == [["1.0 PURPOSE"], ["2.0 SCOPE"]]


def test_a_date_holds_for_later_tables_until_its_section_ends():
    section = "## Rates\n\n- Effective 1 May {}\n\nClerks\n\n{}\nDrivers\n\n{}\n"
    document = read(section.format(2030, RATES, RATES) + section.format(2031, RATES, RATES) + "## Rates\n\n" + RATES)
    assert [(table.caption, table.context) for table in tables(document)] == [
        ("Clerks", ["Effective 1 May 2030"]),
        ("Drivers", ["Effective 1 May 2030"]),
        ("Clerks", ["Effective 1 May 2031"]),
        ("Drivers", ["Effective 1 May 2031"]),
        ("", []),
    ]
    assert document.effective is None


def test_a_legend_goes_to_the_tables_that_use_it():
    table = markdown_table("From|Rate", "P) 1 May 2030|100", "Q) 1 May 2030|104")
    document = read(f"## Pay\n\n### Legend\n\n- P) Base\n- Q) Market rise\n- R) Unused\n\n{table}")
    assert (document.blocks[-1].path, tables(document)[0].notes) == (["Pay"], ["P) Base", "Q) Market rise"])


def test_a_lead_in_is_the_caption_and_footnotes_are_kept():
    (table,) = tables(read(f"{BODY} {BODY} The rates are as follows:\n\n{RATES}\n(1) Before tax.\n\n{BODY}"))
    assert (table.caption, table.notes) == ("The rates are as follows:", ["(1) Before tax."])


def test_headings_from_numbering_capitals_and_bold_nest():
    lines = [
        "PART 1: LEAVE",
        "1.1 Sick leave",
        BODY,
        "**Evidence**",
        BODY,
        f"1.2 {BODY}",
        "PART 2: PAY",
        "OVERTIME",
        BODY,
    ]
    assert [block.path for block in read("\n\n".join(lines)).blocks if block.type == "paragraph"] == [
        ["PART 1: LEAVE", "1.1 Sick leave"],
        ["PART 1: LEAVE", "1.1 Sick leave", "Evidence"],
        ["PART 1: LEAVE"],
        ["PART 2: PAY", "OVERTIME"],
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Return these:\n\n1. Laptop\n\n2. Phone\n\n3. Badge",
        "4.2 Meals up to $40",
        "21 March 2030",
        "CALL 020 7946 0101",
    ],
)
def test_short_lines_that_are_not_headings(text):
    assert texts(read(f"{text}\n\n{BODY}"), "heading") == []


def test_each_contact_is_one_block_with_plain_addresses():
    lines = [BODY, "Mira Osei", "Payroll lead", "Tel: 020 7946 0101", "Email: mira [at] example [dot] org"]
    lines += ["**Tom Reyes**", "Fax: 020 7946 0102", "Write to tom(at)example.org if you have not been paid by Friday."]
    document = read("\n\n".join(lines))
    assert texts(document, "contact") == [
        "Mira Osei\nPayroll lead\nTel: 020 7946 0101\nEmail: mira@example.org",
        "Tom Reyes\nFax: 020 7946 0102",
    ]
    assert "tom@example.org if" in texts(document, "paragraph")[-1]


def test_an_address_after_the_phone_stays_with_its_person():
    cards = ["Mira Osei\nTel: 020 7946 0101\n4 Mill Lane", "Tom Reyes\nTel: 020 7946 0102\n9 Quay Road"]
    assert texts(read("\n\n".join(cards), "people.txt"), "contact") == cards


def test_text_is_cleaned_and_mended():
    text = (
        "The o\ufb03ce is\x00 closed on the last work\xading day of each month, and staff who\n\nare on call stay home."
    )
    assert texts(read(text)) == [
        "The office is closed on the last working day of each month, and staff who are on call stay home."
    ]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Effective date: 1 July 2030", date(2030, 7, 1)),
        ("This policy takes effect on July 1, 2030.", date(2030, 7, 1)),
        ("Version 3, effective from 25/07/2030", date(2030, 7, 25)),
        (markdown_table("Owner|Effective date", "Finance|1 July 2030"), date(2030, 7, 1)),
        ("Effective date: 01/07/2030", None),
        ("Effective 1 July 2030, meals are paid at cost.", None),
        ("The mileage rate rises effective 1 July 2030.", None),
    ],
)
def test_the_day_that_the_whole_document_takes_effect(line, expected):
    assert read(f"# Travel\n\n{line}\n\n{BODY}").effective == expected


@pytest.mark.parametrize(
    ("elsewhere", "expected"),
    [
        ("Claims close on 25/03/2031.", date(2030, 7, 1)),
        ("Claims close on 03/25/2031.", date(2030, 1, 7)),
        ("Claims close on 25/03/2031 or 04/25/2031.", None),
        ("Claims close on 25 March 2031, under clause 13.10.12 and form 45/10/12.", None),
    ],
)
def test_other_dates_settle_the_order_of_day_and_month(elsewhere, expected):
    document = read(f"# Travel\n\nEffective date: 01/07/2030\n\nLast updated: 01/07/2030\n\n{BODY} {elsewhere}")
    assert (document.effective, document.updated) == (expected, expected)
    assert ["01/07/2030 could be 1 July or 7 January" in each for each in document.warnings] == [True] * (not expected)


@pytest.mark.parametrize(
    "line", ["Last updated: 01/07/2030", "Effective date: 07/07/2030", "Effective 01/07/2030, meals are paid at cost."]
)
def test_no_warning_for_a_date_that_decides_nothing_or_is_clear(line):
    assert read(f"# Travel\n\n{line}\n\n{BODY}").warnings == []


def test_figures_under_a_merged_label_are_header():
    spans = [Span(row=0, column=1, columns=2)]
    (table,) = tables(from_grid("Band|Hours a week|", "|20|37.5", "A|900|1,700", "B|950|1,800", spans=spans))
    assert labels(table) == ["Band", "Hours a week/20", "Hours a week/37.5"]


def test_the_first_of_several_sections_is_not_the_title():
    assert read(f"## Full-time staff\n\n{BODY}\n\n## Part-time staff\n\n{BODY}", "leave.md").title == "leave"


def test_title_and_last_update():
    document = read(f"## Menu\n\nHome\n\n# Travel rules\n\n{BODY}\n\nLast updated: 3 March 2030")
    assert (document.title, document.updated) == ("Travel rules", date(2030, 3, 3))
    assert read(f"## 1. Purpose\n\n{BODY}", "gift_rules_2030_9f3a77.md").title == "gift rules 2030"


def test_a_clause_without_a_title_is_not_part_of_the_titled_one_before():
    document = read(f"## 1. Interest\n\n{BODY}\n\n2. {BODY}\n\n## 3. Steps\n\n3. {BODY}\n\n{BODY}\n\n4. {BODY}")
    assert [block.path for block in document.blocks if block.type == "list"] == [[], ["3. Steps"], ["3. Steps"]]


def test_a_list_of_versions_is_no_parent_of_the_sections_after_it():
    text = "## Version history\n\n| Version | By |\n|---|---|\n| 1 | Mira |\n\n### Scope\n\nIt holds for all staff.\n"
    assert read(text, "policy.md").blocks[-1].path == ["Scope"]


def test_a_kind_of_letter_is_no_title():
    assert read("# Notice\n\nThe depot closes early on Fridays.\n", "depot hours.md").title == "depot hours"


def test_a_list_of_versions_heads_nothing_after_the_small_print_under_it():
    history = markdown_table("Version|Change", "1|First issue", "2|New rates")
    document = read(f"# Leave\n\n## Revision history\n\n{history}\nAll rights reserved.\n\n### Purpose\n\n{BODY}")
    assert document.blocks[-1].path == ["Leave", "Purpose"]


def test_a_job_title_in_a_headings_type_stays_with_its_person():
    people = [("Mira Holt", "Warden", "mira@example.org"), ("Tom Ash", "Cook<br>and buyer", "tom@example.org")]
    cards = "".join(f"<div><p>{name}</p><h4>{job}</h4><p>{email}</p></div>" for name, job, email in people)
    assert texts(read(f"<h1>Staff</h1>{cards}", "staff.html"), "contact") == [
        "Mira Holt\nWarden\nmira@example.org",
        "Tom Ash\nCook and buyer\ntom@example.org",
    ]


def test_short_lines_after_a_colon_are_a_list():
    document = read(f"Bring these with you:\n\nA passport\n\nTwo photographs\n\nYour offer letter\n\n{BODY}")
    assert texts(document, "list") == ["- A passport\n- Two photographs\n- Your offer letter"]
    assert not texts(read(f"{BODY}\n\nYours sincerely\n\nIda Quill\n\nRegistrar"), "list")


def test_the_clause_above_a_table_dates_it():
    clauses = [f"Effective 1 May {year}, all rates shall rise by 2%.\n\n{RATES}" for year in (2030, 2031)]
    found = tables(read("# Wages\n\n" + "\n".join(clauses)))
    assert [table.context for table in found] == [["Effective 1 May 2030"], ["Effective 1 May 2031"]]


@pytest.mark.parametrize(("page", "header_rows"), [(1, 0), (2, 1)])
def test_two_columns_keep_their_header_only_over_a_page_break(page, header_rows):
    first = Table(rows=[["Town", "Rate"], ["Ayr", "$40"], ["Bath", "$45"]])
    second = Table(rows=[["Cork", "$50"], ["Derby", "$55"], ["Ely", "$60"]])
    blocks = [Block(type="table", text="", table=first, page=1), Block(type="paragraph", text="By town", page=page)]
    blocks.append(Block(type="table", text="", table=second, page=page))
    assert tables(structure(Document(name="rates.pdf", blocks=blocks)))[1].header_rows == header_rows


def test_a_list_in_columns_is_a_list():
    [block] = from_grid("Charter Day|Kite Day", "Lantern Day|Midwinter", "Harvest Day|Regatta Day").blocks
    assert block.type == "list"
    assert block.text.split("\n")[:4] == ["- Charter Day", "- Lantern Day", "- Harvest Day", "- Kite Day"]
    assert tables(from_grid("Old office|New office", "Leeds office|York office", "Hull office|Ely office"))
    assert tables(from_grid("Holiday|Who works", "Lantern Day|Day shift", "Kite Day|Day crew", "Fair Day|Day guard"))


def test_a_directory_in_two_halves_pairs_no_strangers():
    names = ["Ida", "Tom", "Mira", "Noel", "Stores", "Gate", "Kitchen", "Garage"]
    [table] = tables(from_grid(*(f"{names[n]}|41{n}7|{names[n + 4]}|52{n}3" for n in range(4))))
    assert [row[0] for row in table.rows] == names and table.rows[4] == ["Stores", "5203"]
    [kept] = tables(from_grid(*(f"{names[n]}|{n + 11}|{names[n + 4]}|3{n},250" for n in range(4))))
    assert kept.width == 4


def test_a_footer_across_spaced_columns_does_not_merge_them():
    lines = ["Range    Step 1    Step 2    Step 3    Step 4"]
    lines += [f"{n}       {n}10      {n}20      {n}30      {n}40" for n in (31, 32, 33)]
    lines.insert(3, "Harbour Works pay agreement, second part      14")
    lines.append("34       3410      3420      3430      3440")
    rows = [row for table in tables(read("\n".join(lines), "pay.txt")) for row in table.rows]
    assert ["32", "3210", "3220", "3230", "3240"] in rows and rows[-1] == ["34", "3410", "3420", "3430", "3440"]


def test_a_clause_that_opens_with_a_period_dates_the_table_under_it():
    clause = "Effective for the year 2030-2031 there is a rise of 2% for all posts, as agreed by the board."
    [table] = tables(read(f"{clause}\n\n{RATES}", "pay.md"))
    assert table.context == ["Effective for the year 2030-2031"]


def test_a_field_name_is_parted_at_its_figures():
    [table] = tables(read("PayYear,Rate35Hours,Rate40Hours\n2030,510,580\n2031,520,590", "pay.csv"))
    assert table.rows[0] == ["Pay Year", "Rate 35 Hours", "Rate 40 Hours"]
