"""Questions as people type them, against a small library read by the real readers."""

from datetime import date

import pytest

from rag.documents import Block, Document, Table
from tests.support.tables import Shelf, markdown, read

DATES = ["1 April 2029", "1 April 2030", "1 April 2030 (top-up)", "1 April 2032"]


def pay(level, step, revision):
    return f"{30_000 + level * 10_000 + step * 1_100 + revision * 230:,}"


PAY = "# Pay agreement\n" + "".join(
    f"\nTK-0{level}: annual rates of pay (in dollars)\n\n"
    + markdown(
        [["Effective date", "Step 1", "Step 2", "Step 3", "Step 4"]]
        + [[day, *(pay(level, step, revision) for step in range(1, 5))] for revision, day in enumerate(DATES)]
    )
    for level in (1, 2, 3)
)

HANDBOOK = f"""# Handbook
## Hybrid work
{markdown([["Role", "Office days per week"], ["Analyst", 2], ["Senior Analyst", 3], ["Director", 4], ["Trainee", 5]])}
## Long service
{markdown([["Service", "Award"], ["2 or less", "$100"], ["Over 2", "$250"], ["Over 8", "$600"], ["Over 20", "$900"]])}
## Sick pay
{markdown([["Years from", "Years to", "Weeks of sick pay"], [0, 2, 4], [3, 9, 13], [10, "", 26]])}
## Hotels
{markdown([["Band", "Hotel limit per night"], ["L1-L2", "£90"], ["L3-L4", "£135.50"], ["L5 and above", "#REF!"]])}
## Driving
Mileage in your own car is paid at 45p per mile.
## Probation
An analyst serves a probation of six months. A director must give notice in writing.
"""

PEOPLE = """Last name,First name,Department,Phone,Fax,Email
Ngata,Hemi,Payroll,212-555-0101,212-555-0190,hemi@example.org
Ngata,Ria,Facilities,212-555-0102,,ria@example.org
Ostrov,Lena,Facilities,212-555-0103,,
"""

PAYDAYS = """Month,Timesheet deadline,Pay date
May,19/05/2031,28/05/2031
June,18/06/2031,27/06/2031
July,09/07/2031,29/07/2031
"""

BUDGET = "# Training budget\nSpending by subject (in thousands):\n\n" + markdown(
    [
        ["", "North", "", "South", ""],
        ["", 2030, 2029, 2030, 2029],
        ["Languages", "$120", "$100", "$45", "$60"],
        ["Safety", 360, 300, 15, "—"],
        ["Total", "$480", "$400", "$60", "$60"],
    ]
)


@pytest.fixture(scope="module")
def shelf():
    files = {"pay.md": PAY, "handbook.md": HANDBOOK, "people.csv": PEOPLE, "paydays.csv": PAYDAYS, "budget.md": BUDGET}
    return Shelf(*(read(name, text) for name, text in files.items()))


@pytest.mark.parametrize(
    ("question", "right", "wrong"),
    [
        ("current salary for TK-02 step 3?", pay(2, 3, 2), pay(2, 3, 1)),
        ("tk2 step 3 on 1 March 2030", pay(2, 3, 0), pay(2, 3, 2)),
        ("TK 3, 4th step, from April 2032", pay(3, 4, 3), pay(3, 4, 2)),
        ("top step of TK-01", pay(1, 4, 2), pay(1, 3, 2)),
        ("TK-01 step 2 after the next increase", pay(1, 2, 3), pay(1, 2, 2)),
        ("TK-01 step 2 before April 2030", pay(1, 2, 0), pay(1, 2, 1)),
        ("when was the last payday", "28/05/2031", "27/06/2031"),
        ("TK-01 step 2 after the April 2032 rise", pay(1, 2, 3), pay(1, 2, 2)),
        ("office days for an analyst", ": 2", "3"),
        ("office days for a senior analyst", ": 3", "2"),
        ("long service award after 9 years", "$600", "$250"),
        ("long service award for over 2 years", "$250", "$900"),
        ("weeks of sick pay with 12 years", "26", "13"),
        ("hotel limit for L4", "£135.50", "£90"),
        ("when is payday in July", "29/07/2031", "09/07/2031"),
        ("when is the next pay date", "27/06/2031", "28/05/2031"),
        ("Ria Ngata's phone", "212-555-0102", "212-555-0101"),
        ("who do I contact in payroll", "hemi@example.org", "212-555-0190"),
        ("training spending on languages in the South in 2029", "$60", "$45"),
        ("which role has the most office days", "Trainee", "Director"),
    ],
)
def test_a_cell_comes_without_its_neighbour(shelf, question, right, wrong):
    answer = shelf.ask(question)
    assert answer.status == "answered"
    assert right in answer.text
    assert wrong not in answer.text


def test_an_answer_says_where_its_figure_stands(shelf):
    answer = shelf.ask("TK-02 step 3")
    assert answer.text == "TK-02: annual rates of pay (in dollars), Step 3: 53,760 (effective 1 April 2030 (top-up))."
    [citation] = answer.citations
    assert (citation.document, citation.row, citation.column) == ("pay.md", "1 April 2030 (top-up)", "Step 3")
    assert pay(2, 3, 2) in citation.quote


def test_a_coming_rate_is_noted_and_applies_from_its_day(shelf):
    before, after = (shelf.ask("TK-02 step 3", today) for today in (date(2032, 3, 31), date(2032, 4, 1)))
    assert pay(2, 3, 2) in before.text
    assert before.notes == [f"It becomes {pay(2, 3, 3)}, effective 1 April 2032."]
    assert pay(2, 3, 3) in after.text
    assert not after.notes


def test_the_rest_of_a_message_may_give_the_grade(shelf):
    assert pay(3, 2, 2) in shelf.ask("what is my annual pay", background="I am TK-03 step 2.").text


@pytest.mark.parametrize(
    ("question", "result", "step"),
    [
        ("how much more does TK-02 step 4 pay than step 1?", "3,300 more", "54,860 − 51,560 = 3,300"),
        ("difference between TK-01 step 4 and TK-02 step 1", "6,700 more", "51,560 − 44,860 = 6,700"),
        ("by what % did TK-01 step 1 rise from April 2029 to now", "1.12% more", "÷ 41,100 = 1.12%"),
        ("how much has TK-01 step 1 gone up since April 2029", "460 more", "41,560 − 41,100 = 460"),
        ("gap between the bottom and top of TK-03", "3,300 more", "= 3,300"),
        ("languages as a percentage of total training spending, North 2030", "25%", "$120 ÷ $480"),
        ("ratio of safety to languages, North 2029", " is 3", "300 ÷ $100 = 3"),
        ("average spending on safety in the North", "330", "660 ÷ 2 = 330"),
        ("sum of languages in the South for 2029 and 2030", "$105", "= $105"),
        ("change in safety spending in the South from 2029 to 2030", "15 ", "= 15"),
        ("hotel limit for 3 nights at L3", "£406.50", "3 nights × £135.50 = £406.50"),
        ("I drove my own car 130 miles, how much can I claim?", "£58.50", "130 miles × 45 pence per mile"),
    ],
)
def test_arithmetic_shows_its_working(shelf, question, result, step):
    answer = shelf.ask(question)
    assert result in answer.text
    assert step in " ".join(answer.working)


def test_too_little_said_shows_the_current_row(shelf):
    answer = shelf.ask("TK-03 salary")
    assert answer.table == [
        ["Effective date", "Step 1", "Step 2", "Step 3", "Step 4"],
        [DATES[2], *(pay(3, step, 2) for step in range(1, 5))],
    ]


def test_too_little_said_of_a_family_asks_which(shelf):
    answer = shelf.ask("annual pay at step 2")
    assert answer.status == "clarify"
    assert [pay(level, 2, 2) in shelf.ask(choice.question).text for level, choice in enumerate(answer.choices, 1)] == [
        True
    ] * 3


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("office days per role", ["Analyst", "Senior Analyst", "Director", "Trainee"]),
        ("show the whole table for TK-01", DATES),
    ],
)
def test_a_table_is_shown_whole(shelf, question, rows):
    assert [row[0] for row in shelf.ask(question).table[1:]] == rows


def test_lists_and_counts_take_filters(shelf):
    text = shelf.ask("which roles have more than 3 office days?").text
    assert ("Director" in text, "Trainee" in text, "Analyst" in text) == (True, True, False)
    assert "lists 4" in shelf.ask("how many steps does TK-02 have?").text
    assert "lists 2" in shelf.ask("how many people are in Facilities?").text


@pytest.mark.parametrize(
    ("question", "says"),
    [
        ("TK-07 step 1 pay", "It covers TK-01, TK-02, TK-03."),
        ("TK-02 step 9", "It covers Step 1, Step 2, Step 3, Step 4."),
        ("TK-02 step 1 in 2025", "nothing for 2025"),
        ("TK-02 step 1 in 2036", "nothing for 2036"),
        ("pay date for July 2032", "nothing for July 2032"),
        ("Lena Ostrov's email", "is not listed"),
        ("phone for Tama Ngata", "nothing for Tama Ngata"),
        ("office days for a chemist", "It covers Analyst, Senior Analyst, Director, Trainee."),
        ("hotel limit for L6", "could not be read"),
    ],
)
def test_what_is_not_there_is_said_to_be_missing(shelf, question, says):
    answer = shelf.ask(question)
    assert answer.status == "not_found"
    assert says in answer.text


@pytest.mark.parametrize(
    "question",
    ["how long is probation for an analyst?", "must a director give notice in writing?", "can I bring my dog?"],
)
def test_a_prose_question_is_left_to_prose(shelf, question):
    proposal = shelf.propose(question)
    assert proposal is None or proposal.strength < 0.5


def test_a_long_export_is_searched_and_counted_whole():
    rows = [["Badge", "Team", "Allowance"]]
    rows += [[f"B-{n}", ["Stores", "Yard", "Lab"][n % 3], str(5000 + n * 7 % 2999)] for n in range(1, 3001)]
    table = Table(rows=rows, header_rows=1)
    shelf = Shelf(Document(name="allowances.csv", blocks=[Block(type="table", text="", table=table)]))
    assert f": {rows[2718][2]}" in shelf.ask("allowance for badge B-2718").text
    assert "1,000" in shelf.ask("how many badges are in the Yard team?").text
    assert f"{sum(int(row[2]) for row in rows[1:] if row[1] == 'Lab'):,}" in shelf.ask("total allowance for Lab").text
    listed = shelf.ask("list all allowances in Stores")
    assert "1,000 in all, of which the first 100 are shown" in listed.text
    assert len(listed.table) == 101


def test_a_wide_table_printed_in_halves_is_one_scale():
    halves = [
        [
            ["Rank", "Over 2", "Over 6", "Over 10"],
            ["R-1", "1,100", "1,200", "1,300"],
            ["R-2", "2,100", "2,200", "2,300"],
        ],
        [["Rank", "Over 14", "Over 18"], ["R-1", "1,400", "1,500"], ["R-2", "2,400", "2,500"]],
    ]
    blocks = [
        Block(type="table", text="", page=page, table=Table(rows=rows, header_rows=1))
        for page, rows in enumerate(halves, 1)
    ]
    answer = Shelf(Document(name="pay.pdf", blocks=blocks)).ask("R-2 pay with 15 years")
    assert ("2,400" in answer.text, answer.citations[0].page) == (True, 2)


def test_one_decimal_comma_settles_how_a_table_writes_thousands():
    shelf = Shelf(read("fees.csv", "Course;Fee\nWelding;30.100,50\nRigging;34.200\n"))
    assert "4,099.50 more" in shelf.ask("how much more is the fee for rigging than welding?").text


def test_an_annual_figure_does_not_pass_for_a_monthly_one(shelf):
    assert shelf.ask("monthly pay for TK-02 step 3").text.endswith("The table gives no monthly figure.")


def test_a_long_directory_knows_a_name_by_its_initials():
    rows = [["Body", "Officer", "Phone"], ["Harbour Works Trust", "Una Pell", "212-555-0001"]]
    rows += [[f"Parish {n}", f"Clerk {n}", f"212-556-{n:04}"] for n in range(300)]
    block = Block(type="table", text="", table=Table(rows=rows, header_rows=1))
    assert "212-555-0001" in Shelf(Document(name="bodies.csv", blocks=[block])).ask("HWT phone").text


MATRIX = [["Band", "Low", "Low", "High"], ["Level", 1, 2, 3], [1, 1800, 2900, 4100], [2, 1850, 2990, 4220]]
GROUPED = [["Grade", "B/O", "Step A", "Step B"], [4, "B", "20.10", "21.10"], ["", "O", "30.15", "31.65"]]
GROUPED += [[5, "B", "22.20", "23.20"], ["", "O", "33.30", "34.80"]]
MEALS = [["City", "Breakfast", "Lunch", "Dinner"], ["Leeds", "8.50", "12.25", "24.00"], ["York", "9", "13", "26"]]


@pytest.mark.parametrize(
    ("title", "rows", "question", "says"),
    [
        ("Pay matrix", MATRIX, "pay matrix level 3 cell 2", ": 4220"),
        ("Basic (B) and Overtime (O) rates", GROUPED, "overtime rate for GX-5 step B", ": 34.80"),
        ("Basic (B) and Overtime (O) rates", GROUPED, "basic rate for grade 4 step G", "nothing for step G"),
        ("Meals", MEALS, "total for breakfast lunch and dinner in Leeds", "44.75"),
    ],
)
def test_printed_layouts(title, rows, question, says):
    assert says in Shelf(read("rates.md", f"# Rates\n## {title}\n{markdown(rows)}")).ask(question).text


@pytest.mark.parametrize(("today", "rate"), [(date(2031, 5, 1), "21.40"), (date(2031, 8, 1), "22.90")])
def test_a_term_that_has_not_begun_is_not_the_current_one(today, rate):
    terms = {"1 July 2030 to 30 June 2031": "21.40", "1 July 2031 to 30 June 2032": "22.90"}
    tables = [
        f"## {term}\n\n{markdown([['Job', 'Hourly'], ['Porter', pay], ['Clerk', '30']])}" for term, pay in terms.items()
    ]
    wages = Shelf(read("wages.md", "# Wages\n\n" + "\n".join(tables)))
    for question in ("porter hourly rate", "porter hourly rate right now"):
        assert [pay for pay in terms.values() if pay in wages.ask(question, today).text] == [rate]


def test_a_season_runs_over_the_new_year():
    rows = [["City", "Season", "Hotel"], ["Oslo", "1 May - 31 Oct", "210"], ["Oslo", "1 Nov - 30 Apr", "165"]]
    assert "165" in Shelf(read("caps.md", markdown(rows))).ask("Oslo hotel in January").text


def test_amounts_may_stand_before_the_columns_that_name_their_rows():
    rows = [
        ["Hourly rate", "Annual salary", "Effective date", "Grade"],
        ["15.40", "30100.50", "2030-01-15", "A1"],
        ["17.55", "34200.00", "2030-01-15", "A2"],
        ["18.20", "35500.25", "2031-02-20", "A2"],
    ]
    text = Shelf(read("pay.md", markdown(rows))).ask("A2 annual salary").text
    assert ("35500.25" in text, "34200" in text) == (True, False)
