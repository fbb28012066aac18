import pytest

from ingestion.changes import MAX_CHANGES, describe_changes
from tests.support.reading import markdown_table, read

POLICY = """# Leave policy

## 1. Bereavement leave

You may take 3 days when a relative dies. Tell your manager first.

## 2. Study leave

2.1 You may take 4 days for an exam.

2.2 Unused days may be carried over to the next year.

## 3. Meals

- Breakfast: $10
- Dinner: $30

## 4. Help

Mira Osei
Tel: 020 7946 0101

Tom Reyes
Tel: 020 7946 0102
"""
PAY = ["Grade|Step 1|Step 2", "A1|30,000|31,000", "A2|34,000|35,500", "B1|41,000|43,000"]


def changes(old, new):
    return describe_changes(read(old), read(new))


def pay(*rows):
    return "## Salaries\n\n" + markdown_table(*rows)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("3 days", "5 days", "Bereavement leave: 3 days → 5 days"),
        ("4 days", "2 weeks", "Study leave, 2.1: 4 days → 2 weeks"),
        ("may be carried", "may not be carried", "Study leave, 2.2: days may be carried → days may not be carried"),
        ("$30", "$35", "Meals, Dinner: $30 → $35"),
        ("0102", "0199", "Help, Tom Reyes, Tel: 020 7946 0102 → 020 7946 0199"),
        (" Tell your manager first.", "", "Bereavement leave: removed “Tell your manager first.”"),
        ("- Dinner", "- Lunch: $15\n- Dinner", "Meals: added “Lunch: $15”"),
        ("Bereavement", "Compassionate", "Heading: Bereavement leave → Compassionate leave"),
    ],
)
def test_one_edit_is_one_line(old, new, expected):
    assert changes(POLICY, POLICY.replace(old, new)) == [expected]


def test_numbering_and_layout_are_not_changes():
    renumbered = (
        POLICY.replace("## 2.", "## 7.").replace("2.1", "7.1").replace("- ", "* ").replace("dies. ", "dies.\n\n")
    )
    assert changes(POLICY, renumbered) == []


def test_figures_swapped_between_sections_are_both_reported():
    text = "## Interns\n\nNotice is {} weeks.\n\n## Managers\n\nNotice is {} weeks.\n"
    assert changes(text.format(2, 8), text.format(8, 2)) == [
        "Interns: 2 weeks → 8 weeks",
        "Managers: 8 weeks → 2 weeks",
    ]


def test_a_cell_is_named_by_its_row_and_column_whatever_their_order():
    reordered = ["Grade|Step 2|Step 1", "B1|43000.00|41,000", "A2|36,250|34,000", "A1|31,000|30,000"]
    assert changes(pay(*PAY), pay(*reordered)) == ["Salaries, A2, Step 2: 35,500 → 36,250"]


def test_rows_and_columns_that_come_and_go():
    wider = ["Grade|Step 1|Step 2|Step 3", "A1|30,000|31,000|1", "A2|34,000|35,500|2", "C9|77,700|88,800|3"]
    assert changes(pay(*PAY), pay(*wider)) == [
        "Salaries: added the column Step 3",
        "Salaries: added the row C9, 77,700, 88,800",
        "Salaries: removed the row B1, 41,000, 43,000",
    ]


def test_a_row_put_into_a_numbered_list_does_not_change_the_others():
    old = markdown_table("No.|Holiday|Date", "1|New Year|1 Jan 2030", "2|Harvest|9 Oct 2030")
    new = markdown_table("No.|Holiday|Date", "1|New Year|1 Jan 2030", "2|Founders|3 May 2030", "3|Harvest|8 Oct 2030")
    assert changes(old, new) == ["Harvest, Date: 9 Oct 2030 → 8 Oct 2030", "added the row Founders, 3 May 2030"]


def test_a_new_year_of_rates_is_an_added_table():
    old = "Effective 1 April 2030\n\n" + markdown_table(*PAY)
    new = "Effective 1 April 2031\n\n" + markdown_table(*(row.replace(",000", ",900") for row in PAY)) + "\n" + old
    assert changes(old, new) == [
        "added “Effective 1 April 2031”",
        "Effective 1 April 2031: added a table of Grade, Step 1, Step 2",
    ]


def test_a_long_list_says_how_much_it_leaves_out():
    old, new = (pay("Name|Rate", *(f"Site {n}|{n + rise}" for n in range(150))) for rise in (500, 501))
    found = changes(old, new)
    assert (len(found), found[-1]) == (MAX_CHANGES, "And 51 more changes.")


def test_a_long_text_with_no_full_stops_is_compared_only_where_it_differs():
    filler = "staff may claim 5 days and " * 400
    old, new = (read(f"{filler}the cap is {cap} days {filler}", "a.txt") for cap in (20, 25))
    assert describe_changes(old, new) == ["20 days → 25 days"]


def test_a_long_text_that_differs_all_through_is_quoted_briefly():
    old, new = (read(f"staff may claim {days} days and " * 800, "a.txt") for days in (5, 6))
    (change,) = describe_changes(old, new)
    assert "5 days" in change and "6 days" in change and len(change) < 400


def test_a_tick_and_a_status_are_changes():
    old, new = read("---\ndraft: true\n---\n✓ Dental cover for partners"), read("✗ Dental cover for partners")
    assert describe_changes(old, new) == ["Status: DRAFT → none", "✓ Dental cover → ✗ Dental cover"]
