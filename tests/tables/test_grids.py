"""Grids whose rows and columns are numbers, and questions that name two of their cells."""

import pytest

from tests.support.tables import Shelf, markdown, read

LOCAL = "SITE,GRADE,ANNUAL1,HOURLY1,ANNUAL3,HOURLY3\n" + "".join(
    f"{site},{grade},{base + 1000 * grade},{grade + 10}.10,{base + 1000 * grade + 333},{grade + 10}.30\n"
    for site, base in (("AYR", 20_000), ("BATH", 40_000))
    for grade in (1, 2, 3)
)
MATRIX = ",Tier 1,Tier 2,Tier 3\n" + "".join(f"{n},{100 + n}00,{200 + n}00,{300 + n}00\n" for n in range(1, 7))
BANDS = "Band,Point,Salary\n2,Entry,21000\n4,Year 1,26000\n4,Year 3,27500\n5,Year 1,30000\n5,Year 5+,36400\n"
SERVICE = "RANK,0,1,2,3,4,5,6,8,10\n" + "".join(
    f"{rank},{','.join(str(base + 7 * n) for n in range(9))}\n" for rank, base in (("R-1", 3100), ("R-2", 4100))
)
SCALE = "# Porters\n" + "".join(
    f"\n## {heading}\n\n"
    + markdown([["Step", "Early", "Late"], [1, f"${pay}.50", f"${pay + 2}.50"], [2, "$30", "$32"]])
    for heading, pay in (("Porters' scale, effective 1 July 2029", 14), ("Effective 1 July 2030", 17))
)
OTHERS = f"""# Allowances
## Review
{markdown([["Post", "Before review", "After review"], ["Cook", "$410", "$455"], ["Baker", "$520", "$565"]])}
## Island grant
{markdown([["Zone", "With children", "Alone"], ["Zone 2", "$900", "$600"], ["Zone 3", "$1,300", "$800"]])}
## Lanes
{markdown([["Year", "K", "KI"], ["First year", "$71", "$82"], ["Later", "$73", "$84"]])}
## Trips
{markdown([["Town", "Bonus"], ["Graz", "€ 12.500"], ["Linz", "€ 14.750"]])}
## Wardens
{markdown([["Warden", "Duty"], ["Head warden", "Locks the gate"], ["Night warden", "Walks the yard"]])}
"""
POSTS = "Post,Grade,Salary\nCook,G4,31000\nBaker,G4,31000\nPorter,G2,24000\nChef,G6,39500\n"
FILES = {"QP pay.csv": LOCAL, "5th wage matrix.csv": MATRIX, "bands.csv": BANDS, "pay.csv": SERVICE}
FILES |= {"porters.md": SCALE, "a.md": OTHERS, "posts.csv": POSTS}


def ask(name, question):
    return Shelf(read(name, FILES[name])).ask(question)


@pytest.mark.parametrize(
    ("name", "question", "right", "wrong"),
    [
        ("QP pay.csv", "annual pay for QP-3 step 1 in Bath", "43000", "41333"),
        ("QP pay.csv", "Ayr, grade 1, step 3. what is the hourly pay?", "11.30", "13.10"),
        ("QP pay.csv", "how much more a year is QP-2 step 3 than step 1 in Ayr?", "333 more", "GRADE 3"),
        ("5th wage matrix.csv", "5th wage matrix, tier 2 at notch 3", "20300", "20500"),
        ("5th wage matrix.csv", "wage for tier 3, rung 2", "30200", "30300"),
        ("bands.csv", "gap between the bottom and top of band 5", "6,400", "21000"),
        ("pay.csv", "pay for R-2 with 8 years", "4149", "4156"),
        ("porters.md", "late pay at step 1", "$19.50", "$16.50"),
        ("porters.md", "hourly late pay at step 1", "$19.50", "$16.50"),
        ("a.md", "a cook's pay before review", "$410", "$455"),
        ("a.md", "first year in lane K", "$71", "$82"),
        ("a.md", "how much more is the bonus in Linz than Graz", "€2,250", "€2.25 "),
        ("posts.csv", "how much more salary does G6 get than G4", "8,500", "Porter"),
        ("posts.csv", "salary difference, chef and porter", "15,500", "Cook"),
    ],
)
def test_each_figure_finds_its_own_axis(name, question, right, wrong):
    answer = ask(name, question)
    assert right in answer.text
    assert wrong not in answer.text


@pytest.mark.parametrize(
    ("name", "question"),
    [
        ("bands.csv", "salary for band 9"),
        ("5th wage matrix.csv", "wage for tier 4 rung 1"),
        ("a.md", "how much is the head warden's stipend"),
        ("pay.csv", "hourly pay for R-2 with 8 years"),
    ],
)
def test_a_figure_that_the_table_lacks_is_not_taken_from_another_axis(name, question):
    answer = ask(name, question)
    assert answer is None or answer.status == "not_found"


def test_a_count_of_things_names_no_row():
    assert ask("a.md", "island grant in zone 3, with 2 children") is None


def test_a_code_that_the_table_spells_out_is_no_row_number():
    rows = [
        ["Class", "Point", "Salary"],
        ["QP1", 1, 31_000],
        ["QP1", 2, 32_000],
        ["QP2", 1, 41_000],
        ["QP2", 2, 42_000],
    ]
    answer = Shelf(read("QP pay.md", f"# QP pay\n\n{markdown(rows)}")).ask("salary for QP2 point 1")
    assert answer.values == ["41000"]


def test_a_number_names_no_row_where_the_header_was_not_read():
    rows = "Base,900,950,990\nTier,2,4,6\n" + MATRIX.partition("\n")[2]
    document = read("wage matrix.csv", rows)
    assert document.blocks[0].table.header_rows == 0
    assert Shelf(document).ask("gap between the bottom and top of tier 2") is None


def test_the_row_that_numbers_the_columns_is_the_header_though_others_stand_over_it():
    top = "Base,900,950,990\nExtra,40,50,60\nTier,1,2,3\n"
    shelf = Shelf(read("wage matrix.csv", top + MATRIX.partition("\n")[2]))
    assert shelf.ask("wage for tier 3, rung 2").values == ["30200"]
    assert shelf.ask("base for tier 2").values == ["950"]
    assert shelf.ask("gap between the bottom and top of tier 2").values == ["500"]


def test_a_band_typed_across_three_cells_is_one():
    rows = "Earnings,,,Levy\nBelow 100,,,4\n100,-,199,6\n200,-,299,8\n300,-,399,10\n"
    assert Shelf(read("levy.csv", rows)).ask("levy on earnings of 250").values == ["8"]


def test_a_labelled_column_of_dashes_stays_a_column():
    rows = "Post,Day,Night,Bonus\nCook,10,-,12\nBaker,11,-,13\nPorter,12,-,14\n"
    assert read("pay.csv", rows).blocks[0].table.width == 4


def test_the_top_step_needs_no_header_that_says_step():
    assert ask("5th wage matrix.csv", "wage at the top step of tier 2").values == ["20600"]


def test_a_named_step_under_the_numbered_ones_is_still_the_lowest():
    rows = MATRIX.replace("\n1,", "\nEntry,9000,19000,29000\n1,")
    assert Shelf(read("wage matrix.csv", rows)).ask("lowest wage in tier 2").values == ["19000"]


def test_an_unnamed_line_of_hourly_rates_belongs_to_the_row_above():
    rows = [["Range", "Step A", "Step B", "Step C"]]
    for rank in range(1, 9):
        hourly = [10 + rank + step for step in range(3)]
        rows += [[rank, *(f"{80 * it:,}.00" for it in hourly)], ["", *(f"{it}.00" for it in hourly)]]
    shelf = Shelf(read("ranges.md", f"# Ranges\n\n{markdown([*rows, ['Range', 'A', 'B', 'C']])}"))
    assert shelf.ask("hourly rate for range 6 step B").values == ["17.00"]
    assert shelf.ask("range 6 step B for 10 hours").values == ["170"]
    assert shelf.ask("range 6 step B").values == ["1,360.00", "17.00"]


def test_a_figure_after_and_borrows_the_rest_of_its_columns_name():
    posts = [f"{post} Yr {year}" for post in ("Harbour Pilot Officer", "Clerk") for year in (1, 2)]
    rows = [["Port", *posts], ["Ayr", 510, 520, 310, 320], ["Bath", 610, 620, 410, 420]]
    answer = Shelf(read("pay.md", markdown(rows))).ask("Ayr harbour pilot officer pay for yr 1 and 2")
    assert answer.values == ["510", "520"]


def test_a_period_that_is_said_once_holds_for_both_things_compared():
    header = ["Grade", "Old annual", "Old monthly", "New annual", "New monthly"]
    shelf = Shelf(
        read("pay.md", markdown([header, ["K1", 24000, 2000, 26400, 2200], ["K2", 36000, 3000, 37200, 3100]]))
    )
    assert shelf.ask("percent increase from old to new annual for K1").values == ["10%"]
