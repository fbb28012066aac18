"""Tables as payroll systems export them and as offices print them."""

import pytest

from tests.support.tables import Shelf, markdown, read

STEWARDS = "PersonId,RecordKey,FullName,Title,Depot,HeadOfficePhone,DepotPhone,DepotFax\n" + "".join(
    f"{7100 + 3 * n},9F3A-77C1-000{n}-B2D4,{name},{title},{depot},212-555-011{n},212-555-012{n},212-555-013{n}\n"
    for n, (name, title, depot) in enumerate(
        [("Ida Quill", "Steward", "Ayr"), ("Tom Reeve", "Steward Emeritus", "Ayr"), ("Una Birch", "Steward", "Bath")]
    )
)
MATRIX = markdown(
    [["Levels", 1, 2, 3], *([n, *(f"{20_000 + 5_000 * k + 310 * n * k}" for k in (1, 2, 3))] for n in (1, 2, 3))]
)
SPINE = markdown(
    [
        ["Cost", "Pt", "Salary", "Pension"],
        *([41_000 + n * 77, n, 30_000 + n * 90, 900 + n * 4] for n in range(19, 10, -1)),
    ]
)
BANDS = "".join(
    f"## From 1 April {year} to 31 March {year + 1}\n\n"
    + markdown(
        [
            ["Job", "Pay Min", "Pay Max"],
            ["Chief Clerk", f"£{base + 900}", f"£{base + 2000}"],
            ["Clerk", f"£{base}", f"£{base + 500}"],
        ]
    )
    + "\n"
    for year, base in ((2030, 30_000), (2031, 40_000))
)
ON_COSTS = markdown([["Contract", "On-costs"], ["Permanent", "30%"], ["Seasonal", "12%"]])
RUNS = "Run,Pay date,Period\n1,06/06/2031,05/18/2031 - 05/31/2031\n2,06/20/2031,06/01/2031 - 06/14/2031\n"
TEAMS = """<table><tr><th colspan=2>Wages team<th colspan=2>Pensions team
<tr><td>Al Roy<td>212-555-0140<td>Bo Lin<td>212-555-0150
<tr><td>Cy Day<td>212-555-0141<td>Di Orr<td>212-555-0151</table>"""


@pytest.mark.parametrize(
    ("name", "text", "question", "values"),
    [
        ("stewards.csv", STEWARDS, "head office phone for Tom Reeve", ["212-555-0111"]),
        ("stewards.csv", STEWARDS, "fax for Una Birch", ["212-555-0132"]),
        ("stewards.csv", STEWARDS, "which stewards are in Ayr?", ["Ida Quill", "Tom Reeve"]),
        ("matrix.md", MATRIX, "pay at level 3 cell 2", ["36860"]),
        ("matrix.md", MATRIX, "highest pay in level 2", ["31860"]),
        ("spine.md", SPINE, "pension at pt 12", ["948"]),
        ("spine.md", SPINE, "salary at pt 12 on 0.5 FTE", ["15,540"]),
        ("bands.md", BANDS, "maximum pay for a clerk in 2030-31", ["£30500"]),
        ("bands.md", BANDS, "minimum pay for every job", ["£40900", "£40000"]),
        ("bands.md", BANDS, "how much more is the max for a chief clerk than a clerk?", ["£1,500"]),
        ("costs.md", ON_COSTS, "on-costs on a $50,000 seasonal contract", ["$6,000"]),
        ("runs.csv", RUNS, "I worked 3 June, when is my pay date?", ["06/20/2031"]),
        ("teams.html", TEAMS, "Bo Lin's phone", ["212-555-0150"]),
    ],
)
def test_the_cells_that_are_meant(name, text, question, values):
    assert Shelf(read(name, text)).ask(question).values == values


def test_a_street_address_is_no_email_address():
    people = "Name,Address,Phone\nIda Quill,4 Mill Lane,212-555-0110\nTom Reeve,9 Quay Road,212-555-0111\n"
    assert Shelf(read("people.csv", people)).ask("Ida Quill's email address?") is None


def test_an_export_is_read_as_people_would_write_it():
    rows = "".join(f"6,{40 + n},2031010{n},Grant {name},{n}.50,x,y\n" for n, name in enumerate("ABCDEF", 1))
    [block] = read("grants.csv", f"total,data__grant_id,data__start_date,data__grant,data__amount,a,b\n{rows}").blocks
    assert block.table.rows[0][1:5] == ["grant id", "start date", "grant", "amount"]
    assert block.table.kinds[1:5] == ["code", "date", "text", "number"]
    assert block.table.naming_columns == [3]


def test_a_digit_that_was_set_apart_rejoins_its_amount_and_a_footnote_does_not():
    [block] = read(
        "pay.md", markdown([["Job", "A", "B"], ["Clerk", "1,236.7 5", "1,273.50"], ["Cook", "12.5 1", "13"]])
    ).blocks
    assert block.table.rows[1:] == [["Clerk", "1,236.75", "1,273.50"], ["Cook", "12.5 1", "13"]]


COVER = markdown([["Cover", "Old", "New"], ["Employee Only", "$410", "$430"], ["Employee & Spouse", "$720", "$790"]])


def test_plus_after_the_asker_names_a_row_and_adds_nothing():
    assert Shelf(read("cover.md", COVER)).ask("new rate for me plus spouse").values == ["$790"]


@pytest.mark.parametrize(
    "question", ["how much bigger is the new spouse rate?", "did the new spouse rate go up from it"]
)
def test_one_cell_does_not_answer_a_comparison(question):
    assert Shelf(read("cover.md", COVER)).ask(question) is None


def test_a_column_of_roles_is_no_email_address_whatever_its_header():
    roles = markdown([["Matter", "Email to"], ["Wages", "Bursar"], ["Parking", "Warden"]])
    assert Shelf(read("roles.md", roles)).ask("wages email address?") is None


STAFF = [
    ["Ext.", "Name", "Title", "Team"],
    [101, "Ida Quill", "Warden of Keys", "Kitchen"],
    [102, "Tom Reeve", "Warden of Boats, Gates and Lamps", "Kitchen, Laundry"],
    [107, "Una Birch", "Archivist", "Laundry"],
    [109, "Ben Ash", "Cook", "Kitchen"],
]


@pytest.mark.parametrize(
    ("question", "names"),
    [
        ("who are the wardens?", ["Ida Quill", "Tom Reeve"]),
        ("who is in the kitchen team?", ["Ida Quill", "Tom Reeve", "Ben Ash"]),
    ],
)
def test_a_list_has_those_whose_cells_go_on_for_longer(question, names):
    text = Shelf(read("staff.md", markdown(STAFF))).ask(question).text
    assert [row[1] for row in STAFF[1:] if row[1] in text] == names


def test_an_extension_is_given_where_it_also_names_the_row():
    assert "107" in Shelf(read("staff.md", markdown(STAFF))).ask("ext for the archivist").text


def test_an_amount_among_words_is_not_passed_over_for_a_plain_figure():
    rows = [
        ["Loan", "Service", "Limit"],
        ["Bicycle", "1 year", "a month's pay or $400"],
        ["Car", "3 years", "a year's pay or $9,000"],
    ]
    assert "$400" in Shelf(read("loans.md", markdown(rows))).ask("max for a bicycle loan").text


def test_initials_may_end_in_a_small_word():
    rows = [["Post", "Paid time off", "Notice"], ["Cook", "3 weeks", "1 week"], ["Baker", "4 weeks", "2 weeks"]]
    assert Shelf(read("terms.md", markdown(rows))).ask("PTO for a baker").values == ["4 weeks"]


def test_hourly_drops_no_rate_for_lacking_its_cents():
    rows = [["Post", "Rate"], ["Cook", "$18.50"], ["Baker", "$21"], ["Clerk", "$17.25"], ["Chef", "$30"]]
    assert Shelf(read("rates.md", f"# Hourly rates\n\n{markdown(rows)}")).ask("highest hourly rate").values == ["$30"]


def test_an_amount_in_a_note_is_no_step_of_the_scale():
    rows = [
        ["Post", "Step 1", "Step 2", "Notes"],
        ["Cook", "$30,000", "$35,000", "Plus $500 for tools"],
        ["Baker", "$40,000", "$45,000", "None"],
    ]
    assert Shelf(read("pay.md", markdown(rows))).ask("lowest pay for a cook").values == ["$30,000"]


def test_a_title_that_names_two_teams_does_not_put_everyone_in_one():
    rows = [["Name", "Team"], ["Ida Quill", "Payroll"], ["Tom Reeve", "Stores"], ["Una Birch", "Kitchen"]]
    text = Shelf(read("staff.md", f"# Payroll and stores contacts\n\n{markdown(rows)}")).ask("who is in payroll?").text
    assert "Ida Quill" in text and "Tom Reeve" not in text


def test_a_list_is_not_cut_to_the_row_whose_name_repeats_the_question():
    rows = [
        ["Name", "County", "Head"],
        ["Kent Valley School", "Kent", "Ida Quill"],
        ["Oak Lane", "Kent", "Tom Reeve"],
        ["Elm Road", "Fife", "Una Birch"],
    ]
    text = Shelf(read("schools.md", f"# Schools\n\n{markdown(rows)}")).ask("list the schools in Kent county").text
    assert "Kent Valley" in text and "Oak Lane" in text and "Elm Road" not in text
