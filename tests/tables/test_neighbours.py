"""Labels that are nearly the one asked for."""

import pytest

from tests.support.tables import Shelf, markdown, read


def ask(rows, question, title="Staff"):
    return Shelf(read("staff.md", f"# {title}\n\n{markdown(rows)}")).ask(question)


def test_a_group_does_not_take_a_word_from_the_post_that_was_named():
    rows = [
        ["Group", "Post", "Salary"],
        ["Marine", "Head Marine Pilot", 70_500],
        ["Marine", "Marine Pilot", 52_500],
        ["Shore", "Crane Driver", 38_500],
    ]
    assert ask(rows, "salary of a marine pilot").values == ["52500"]


def test_a_deputy_is_not_the_holder_of_the_post():
    rows = [
        ["Name", "Phone"],
        ["Ms Ida May Quill, Harbour Master", "212-555-0170"],
        ["Mr Tom Lee Reeve, Deputy Harbour Master", "212-555-0171"],
    ]
    assert ask(rows, "phone for the harbour master").values == ["212-555-0170"]
    assert ask(rows, "phone for the deputy harbour master").values == ["212-555-0171"]


@pytest.mark.parametrize(
    ("names", "question"),
    [
        (["Drivers (non-HGV)", "HGV drivers"], "boot money for HGV drivers"),
        (["Driver with HGV licence and night duty", "Driver w/o HGV licence"], "boot money for a driver without HGV"),
    ],
)
def test_a_denial_counts_wherever_the_label_has_it(names, question):
    assert ask([["Who", "Boot money"], [names[0], "$70"], [names[1], "$95"]], question).values == ["$95"]


def test_the_figure_of_a_row_does_not_name_a_column_too():
    rows = [["Tier", "Notch 2", "Notch 3", "Ceiling"]]
    rows += [[f"Tier {n}", f"${n}20", f"${n}30", f"up to {n},900"] for n in (1, 2, 3)]
    assert ask(rows, "pay at tier 3, 2nd notch").values == ["$320"]


def test_a_missing_rank_does_not_fall_into_a_band_of_hours():
    rows = [
        ["Class", "Hourly rate", "Rate after 3 hours"],
        *([f"Packer level {n}", f"$2{n}", f"$3{n}"] for n in (1, 2)),
    ]
    answer = ask(rows, "rate for packer level 7")
    assert answer is None or answer.status == "not_found"


def test_two_tables_that_name_the_row_alike_and_disagree_give_no_answer():
    north = markdown([["Trade", "Rate", "Boots"], ["Rigger", "$41.00", "$5"], ["Welder", "$44.00", "$5"]])
    south = markdown([["Trade", "Rate", "Pension"], ["Rigger", "$39.50", "$2"], ["Welder", "$44", "$2"]])
    shelf = Shelf(read("pay.md", f"# Pay\n\n## North\n\n{north}\n## South\n\n{south}"))
    assert shelf.ask("rigger rate") is None
    assert shelf.ask("rigger rate, south").values == ["$39.50"]


def test_a_list_is_not_cut_to_the_row_that_repeats_its_title():
    rows = [["Room", "Seats"], ["Wood & Craft Room", 12], ["Pottery", 8], ["Print Shop", 6]]
    text = ask(rows, "which craft rooms are there?", "Craft rooms").text
    assert all(room in text for room, _ in rows[1:])


def test_initials_name_a_label_in_capitals():
    rows = [["Unit", "Budget"], ["HARBOUR AND RIVER POLICE", "$900"], ["PARKS BOARD", "$400"]]
    assert ask(rows, "budget of the HRP").values == ["$900"]


@pytest.mark.parametrize(
    ("question", "figure"),
    [
        ("gap between the bottom and top of the cook's pay", "£6,000"),
        ("how much more is the top pay of a chef than the top pay of a cook?", "£15,000"),
    ],
)
def test_a_range_has_a_bottom_and_a_top(question, figure):
    rows = [["Post", "Pay"], ["Cook", "£24,000 - £30,000"], ["Chef", "£33,000 - £45,000"]]
    assert ask(rows, question).values == [figure]


def test_bare_numbers_in_a_phone_directory_are_phones():
    rows = [["Room", "Inside"], ["Boiler house", 4071], ["Gatehouse", 4088]]
    assert ask(rows, "extension for the gatehouse", "Telephone list").values == ["4088"]
    assert ask(rows, "extension for the gatehouse", "Floor areas") is None


def test_rows_are_no_answer_to_a_count_of_days():
    rows = [["Date", "Event", "Day"], ["3 March 2031", "Audit", "Monday"], ["6 March 2031", "Drill", "Thursday"]]
    assert ask(rows, "3 March to 7 March 2031 is how many days?") is None


def test_a_corner_over_other_labelled_rows_names_the_columns():
    rows = [["Tier", 1, 2, 3, 4], ["Old band", 510, 620, 730, 840], ["Entry pay", 915, 925, 935, 945]]
    rows += [[notch, *(f"{tier}{notch}00" for tier in (1, 2, 3, 4))] for notch in (1, 2, 3, 4)]
    assert ask(rows, "pay at tier 2, notch 4").values == ["2400"]


def test_a_list_of_rates_has_its_figures():
    rows = [["Lesson", "Rate"], ["Swimming", "$41"], ["Sailing", "$56"]]
    assert ask(rows, "list the coaching rates", "Coaching").values == ["$41", "$56"]


def test_a_rank_is_no_length_of_service():
    rows = [["Service", "Rate"], ["Up to 6 months", "$21"], ["More than 6 months", "$24"]]
    assert ask(rows, "rate at level 9") is None


def test_no_as_short_for_number_denies_nothing():
    rows = [["Depot", "Fax"], ["Leeds", "212-555-0170"], ["York", "212-555-0171"]]
    assert ask(rows, "fax no for York").values == ["212-555-0171"]


@pytest.mark.parametrize(
    ("question", "value"), [("cook's rate in column V please", "$5"), ("cook's rate in an A town", "$7")]
)
def test_a_letter_in_the_middle_of_a_question_is_a_name(question, value):
    rows = [["Post", "Column I rate", "Column V rate", "Town A rate", "Town B rate"]]
    rows += [["Cook", "$1", "$5", "$7", "$8"], ["Baker", "$2", "$6", "$9", "$10"]]
    assert ask(rows, question).values == [value]


def test_who_is_answered_with_a_name_as_well_as_a_contact():
    rows = [["Depot", "Name of steward", "Email"]]
    rows += [["Leeds", "Ida Quill", "leeds@example.org"], ["York", "Tom Reeve", "york@example.org"]]
    assert ask(rows, "who do I email in York?").values == ["Tom Reeve", "york@example.org"]


def test_people_who_have_no_email_are_still_listed():
    rows = [["Name", "Depot", "Email"], ["Ida Quill", "Leeds", ""], ["Tom Reeve", "Leeds", ""]]
    rows += [["Ann Vale", "York", "ann@example.org"]]
    assert ask(rows, "who are the people at the Leeds depot?").values == ["Ida Quill", "Tom Reeve"]


def test_a_count_is_not_taken_for_a_figure_of_the_title():
    rows = [["Post", "Monthly pay"], ["Cook", "$2,000"], ["Baker", "$2,500"]]
    assert ask(rows, "what is a cook's pay over 6 months?", "Pay at our 40 sites").values == ["$12,000"]


def test_a_count_of_months_names_no_numbered_row():
    rows = [["", "Tier 1", "Tier 2"], *([n, f"{n}10", f"{n}20"] for n in range(1, 8))]
    assert ask(rows, "total of 6 months at tier 2, notch 3").values == ["1,920"]


RATES = [["Post", "Step", "Hourly rate", "Bi-weekly rate", "Monthly rate", "Annual rate"]]
RATES += [
    [post, step, f"{pay + step}.50", f"{pay + step},100", f"{pay + step},200", f"{pay + step},300"]
    for post, pay in (("Clerk I", 10), ("Clerk II", 20))
    for step in (1, 2, 3)
]


def test_the_numeral_of_a_post_is_not_its_step_too():
    assert sorted(ask(RATES, "annual rate at all steps for clerk II").values) == ["21,300", "22,300", "23,300"]


@pytest.mark.parametrize(("count", "total"), [("10 hours", "215"), ("2 months", "42,400")])
def test_a_count_picks_the_rate_for_its_unit(count, total):
    assert ask(RATES, f"clerk II step 1, pay for {count}").values == [total]


@pytest.mark.parametrize("count", ["3 weeks", "every two weeks"])
def test_a_fortnights_pay_is_not_multiplied_by_weeks(count):
    answer = ask([row[:2] + row[3:4] for row in RATES], f"clerk II step 1, pay for {count}")
    assert answer is None or not answer.working


def test_a_figure_stays_with_the_word_before_it_in_a_header_of_two_words():
    rows = [["Rota", "Pay point 1", "Pay point 2"], ["1 in 3", "$70", "$80"], ["1 in 6", "$30", "$40"]]
    answer = ask(rows, "allowance at pay point 6", "Allowance")
    assert answer is None or answer.status == "not_found"


def test_the_figure_of_a_column_lends_no_weight_to_the_row_of_that_number():
    rows = [["Step", "Class 1", "Class 2"], *([n, f"${n}10", f"${n}20"] for n in (1, 2, 3))]
    assert ask(rows, "top step pay for class 2").values == ["$320"]


def test_a_place_does_not_complete_the_initials_of_another():
    rows = [["Tier", "Plan CO", "Plan HI"], ["Family", "$450", "$480"], ["Single", "$90", "$95"]]
    assert ask(rows, "family cover in Oregon") is None


def test_a_title_that_denies_a_word_does_not_account_for_it():
    tables = (markdown([["Area", "Pay"], ["North", f"${n}10"], ["South", f"${n}20"]]) for n in (3, 2))
    text = "# Pay\n\n## Licensed pilots\n\n{}\n\n## Pilots who are not licensed\n\n{}".format(*tables)
    assert Shelf(read("pay.md", text)).ask("pay for a licensed pilot in the north").values == ["$310"]


def test_a_place_that_the_document_only_mentions_is_not_the_tables():
    filler = "\n\n".join(f"Rule {n} of the scheme applies to all." for n in range(8))
    text = f"# Grant\n\nPaid at Leeds.\n\n{filler}\n\n{markdown(RATES[:3])}\n\nYork has a scheme of its own."
    shelf = Shelf(read("grant.md", text))
    assert shelf.ask("hourly rate for clerk I step 2 in Leeds").values == ["12.50"]
    assert shelf.ask("hourly rate for clerk I step 2 in York") is None


def test_things_that_are_several_cells_each_are_not_added_up():
    answer = ask(RATES, "total annual rate for clerk I plus clerk II")
    assert answer is None or not answer.working


def test_the_last_scale_does_not_answer_for_a_later_start():
    rows = [["Post", "Pay from 1 May 2028"], ["Cook", "$410"], ["Baker", "$520"]]
    assert ask(rows, "a cook's pay in May 2029").values == ["$410"]
    assert ask(rows, "a cook's pay from May 2029") is None


def test_a_grade_is_not_taken_for_a_step_where_the_grades_have_another_name():
    rows = [["SG", "Step", "Salary"], *([grade, step, f"{grade}{step}00"] for grade in (1, 2, 3) for step in (1, 2, 3))]
    assert ask(rows, "pay at the highest step of grade 2", "Salary grades").values == ["2300"]


def test_half_time_is_a_share_and_is_not_passed_over():
    assert ask(RATES, "annual rate for clerk II step 2 at half time").values == ["11,150"]


def test_an_old_column_does_not_win_by_having_a_shorter_header():
    rows = [["Post", "1 May 2028 Pay", "Effective 1 May 2030 Pay"], ["Cook", "$410", "$440"], ["Baker", "$520", "$560"]]
    assert ask(rows, "a cook's pay").values == ["$440"]


def test_a_scale_does_not_answer_for_a_time_before_it_starts():
    rows, title = [["Post", "Pay"], ["Cook", "$410"], ["Baker", "$520"]], "Agreement 2027 to 2032\n\n## From 1 May 2029"
    assert ask(rows, "a cook's pay in June 2029", title).values == ["$410"]
    assert ask(rows, "a cook's pay in June 2028", title) is None


def test_initials_in_the_plural_are_the_same_initials():
    rows = [["Allowance", "Officers", "NCOs and ratings"], ["Diving", "$90", "$60"], ["Flying", "$80", "$50"]]
    assert ask(rows, "diving allowance for an NCO").values == ["$60"]


def test_a_figure_finds_its_band_between_two_columns_of_a_long_table():
    rows = [["Min pay", "Max pay", "Levy"], *([f"{n},000", f"{n},999", f"{n}.50"] for n in range(10, 70))]
    assert ask(rows, "levy on pay of 42,400").values == ["42.50"]


def test_who_holds_some_posts_is_answered_with_people():
    rows = [["Post", "Holder"], ["Chair", "Ida Quill"], ["Treasurer", "Tom Reeve"]]
    assert ask(rows, "who are the trustees?", "Trustees").values == ["Ida Quill", "Tom Reeve"]


def test_a_post_that_lacks_the_step_does_not_borrow_it_from_a_like_post():
    rows = [["Post", "Notch", "Salary"], *(["Full Porter", n, 20_100 + n] for n in (1, 2, 3))]
    rows += [["Kitchen Porter", n, 18_100 + n] for n in range(1, 7)]
    assert ask(rows, "Full Porter notch 3 salary").values == ["20103"]
    answer = ask(rows, "Full Porter notch 5 salary")
    assert not answer or answer.status == "not_found"


def test_a_letter_after_a_figure_makes_another_rank():
    rows = [["Range", "Step 1", "Step 2"], ["12", 3110, 3220], ["12I", 3330, 3440], ["13", 3550, 3660]]
    assert ask(rows, "pay for range 12 step 2").values == ["3220"]
    assert ask(rows, "pay for range 12I step 2").values == ["3440"]


def test_a_code_is_no_sum_of_money():
    rows = [["Post", "Code"], ["Rigger", 4417], ["Diver", 5210], ["Cook", 3108]]
    assert ask(rows, "what is the pay for a rigger", title="Pay scale") is None
    assert ask(rows, "code for a rigger", title="Pay scale").values == ["4417"]


def test_a_number_of_days_is_no_rate_for_a_day():
    rows = [["Post", "Leave days"], ["Rigger", 24], ["Diver", 28], ["Cook", 21]]
    answer = ask(rows, "rigger leave, I took 6 days")
    assert not answer or "144" not in answer.text


def test_the_grid_of_a_month_is_no_table_to_answer_from():
    rows = [["M", "T", "W", "Th", "F"], *([day + n for n in range(5)] for day in (3, 10, 17, 24))]
    assert ask(rows, "what is on the calendar in March 2031", title="Calendar March 2031") is None


def test_one_column_of_figures_needs_no_header():
    lines = [
        f"{post},{n},£{base + 500 * n}" for post, base in (("Rigger", 21_100), ("Diver", 31_100)) for n in range(1, 7)
    ]
    shelf = Shelf(read("pay scales.csv", "\n".join(lines)))
    assert shelf.ask("pay for a diver on notch 4").values == ["£33100"]


def test_the_period_of_the_askers_own_figure_limits_nothing():
    rows = [["Earnings", "Levy"], ["1,000 - 1,999", "$14"], ["2,000 - 2,999", "$22"], ["3,000 - 3,999", "$31"]]
    assert ask(rows, "levy if I earn 2,400 a month").values == ["$22"]
    assert ask([["Annual earnings", "Levy"], *rows[1:]], "levy if I earn 2,400 a month") is None


def test_a_cell_may_say_itself_that_it_is_an_extension():
    rows = [["Desk", "Number"], ["Stores", "Ext: 4417"], ["Gate", "Ext: 4420"], ["Garage", "Ext: 4431"]]
    assert ask(rows, "whats the extension for the gate").values == ["Ext: 4420"]


def test_a_length_that_is_not_bound_is_not_called_a_missing_entry():
    rows = [["Year", "Term 9 stipend", "Term 4 stipend"], [2029, 21_300, 9_400], [2030, 22_100, 9_800]]
    assert ask(rows, "9 month term stipend in 2030") is None


def test_a_name_from_another_table_is_not_taken_for_the_employers():
    general = markdown([["Point", "Salary"], [1, "$310"], [2, "$320"]])
    pilots = markdown([["Post", "Day rate", "Night rate"], ["Pilot", "$70", "$90"], ["Bosun", "$50", "$60"]])
    text = f"# Terms\n\nA Pilot has a rate of his own. Each Pilot is licensed.\n\n{general}\n## Boats\n\n{pilots}"
    assert Shelf(read("terms.md", text)).ask("point 2 salary, Pilot") is None
