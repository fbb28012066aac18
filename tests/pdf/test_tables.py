import pytest
from reportlab.platypus import PageBreak, Spacer

from rag.documents import Span
from tests.support.pdfs import GRID, PROSE, drawn, flowed, paragraph, read, stacked, table, tables, write

RATES = [
    ["Band", "Step 1", "Step 2", "Step 3"],
    ["Trainee", "21,400", "22,150", ""],
    ["Senior clerk", "", "31,900", "33,020"],
    ["Manager", "44,000", "46,300", "48,750"],
]
LEAVE = [
    ["Leave", "Who may take it", "Allowance"],
    ["Annual", "Permanent employees who have finished their probation and work most of the week", "25 days a year"],
    ["Study", "Anyone on a course", "Up to three days for each examination, with more by agreement"],
    ["Moving house", "Everyone", "One day"],
]
LOOKS = {
    "grid": GRID,
    "bare": [],
    "right-aligned": [("ALIGN", (1, 0), (-1, -1), "RIGHT")],
    "centred": [("ALIGN", (0, 0), (-1, -1), "CENTER"), ("VALIGN", (0, 0), (-1, -1), "MIDDLE")],
    "ruled rows": [("LINEBELOW", (0, 0), (-1, -1), 0.5, "black"), ("VALIGN", (0, 0), (-1, -1), "TOP")],
    "ruled columns": [
        ("BOX", (0, 0), (-1, -1), 0.5, "black"),
        ("LINEAFTER", (0, 0), (-1, -1), 0.5, "black"),
        ("LINEBELOW", (0, 0), (-1, 0), 0.5, "black"),
    ],
    "no border": [("INNERGRID", (0, 0), (-1, -1), 0.5, "black")],
    "striped": [("ROWBACKGROUNDS", (0, 0), (-1, -1), ["lightblue", None])],
    "boxed header": [("GRID", (0, 0), (-1, 0), 0.5, "black")],
}


def long_rows(count):
    return [["Site", "Code", "Rate"], *([f"Depot {n}", f"D{n}", f"{n}.50"] for n in range(count))]


@pytest.mark.parametrize("look", LOOKS)
def test_figures_and_blanks_keep_their_places(look):
    blocks = read(flowed(PROSE, table(RATES, LOOKS[look]), PROSE)).blocks
    assert [block.table.rows if block.table else block.text for block in blocks] == [PROSE, RATES, PROSE]


@pytest.mark.parametrize("look", LOOKS)
def test_wrapped_cells_stay_in_their_rows(look):
    cells = [[paragraph(cell) for cell in row] for row in LEAVE]
    assert [it.rows for it in tables(flowed(PROSE, table(cells, LOOKS[look], colWidths=[90, 170, 150]), PROSE))] == [
        LEAVE
    ]


def test_merged_cells_become_spans():
    rows = [["City", "Allowance", ""], ["", "Meals", "Hotel"], ["Oslo", "70", "190"], ["Lima", "40", "110"]]
    [found] = tables(flowed(table(rows, [*GRID, ("SPAN", (0, 0), (0, 1)), ("SPAN", (1, 0), (2, 0))])))
    assert found.rows == rows
    assert set(found.spans) == {Span(row=0, column=0, rows=2), Span(row=0, column=1, columns=2)}


def test_an_unruled_heading_spans_the_columns_that_it_is_centred_on():
    rows = [["", "Summer", "", "Winter", ""], ["City", "Meals", "Hotel", "Meals", "Hotel"]]
    rows += [["Oslo", "70", "190", "75", "160"], ["Lima", "40", "110", "45", "120"]]
    style = [("SPAN", (1, 0), (2, 0)), ("SPAN", (3, 0), (4, 0)), ("ALIGN", (1, 0), (-1, -1), "CENTER")]
    [found] = tables(flowed(table(rows, style, colWidths=60)))
    labels = found.model_copy(update={"header_rows": 2}).column_labels()
    assert labels == [["City"], ["Summer", "Meals"], ["Summer", "Hotel"], ["Winter", "Meals"], ["Winter", "Hotel"]]


def test_a_table_typed_with_spaces():
    lines = ["Band          Day    Night", "-" * 26, "Porter       11.50    13.25", "Cook         14.00    16.10"]
    [found] = tables(drawn([(*line, 10, "Courier") for line in stacked(72, 200, lines)]))
    assert found.rows == [["Band", "Day", "Night"], ["Porter", "11.50", "13.25"], ["Cook", "14.00", "16.10"]]


def test_numbered_clauses_are_not_a_table():
    page = [
        (x, 200 + 20 * n, text) for n in range(1, 5) for x, text in ((72, f"3.{n}"), (120, "Claims need a receipt."))
    ]
    assert [block.type for block in read(drawn(page)).blocks] == ["list"]


def test_a_box_around_prose_is_not_a_table():
    assert tables(flowed(table([[paragraph(PROSE)], [paragraph(PROSE)]]))) == []


@pytest.mark.parametrize("look", ["grid", "bare", "ruled rows"])
@pytest.mark.parametrize("repeat", [0, 1])
def test_a_table_over_three_pages_is_one(look, repeat):
    def footer(canvas, document):
        write(canvas, 280, 770, f"Page {document.page}")

    rows = long_rows(80)
    [found] = tables(flowed(table(rows, LOOKS[look], repeatRows=repeat), onFirstPage=footer, onLaterPages=footer))
    assert found.rows == rows
    assert (found.row_pages[1], found.row_pages[50], found.row_pages[-1]) == (1, 2, 3)


def test_like_tables_under_their_own_titles_stay_apart():
    story = [Spacer(1, 500), table(RATES), PageBreak(), "Night shifts", table(RATES)]
    assert [it.rows for it in tables(flowed(*story))] == [RATES, RATES]


def test_a_new_header_on_the_next_page_starts_a_new_table():
    other = [["Role", "Low", "Middle", "High"], *RATES[1:]]
    story = [Spacer(1, 500), table(RATES, colWidths=80), PageBreak(), table(other, colWidths=80)]
    assert [it.rows for it in tables(flowed(*story))] == [RATES, other]


@pytest.mark.parametrize("labels", [0, 1])
def test_a_table_continued_sideways_is_one(labels):
    left = [["Month", "Cut-off", "Run"], ["May", "12 May", "20 May"], ["June", "11 June", "19 June"]]
    right = [["Approved", "Paid"], ["22 May", "28 May"], ["23 June", "27 June"]]
    later = [first[:labels] + second for first, second in zip(left, right, strict=True)]
    [found] = tables(flowed(table(left), PageBreak(), table(later)))
    assert found.rows == [first + second for first, second in zip(left, right, strict=True)]


def test_a_heading_written_upwards_stays_in_its_cell():
    def page(canvas):
        canvas.grid([72, 172, 222], [500, 520, 540, 640])
        for x, y, text in [
            (76, 246, "Role"),
            (76, 266, "Duty nurse"),
            (176, 266, "12"),
            (76, 286, "Night porter"),
            (176, 286, "9"),
        ]:
            write(canvas, x, y, text)
        canvas.rotate(90)
        canvas.drawString(545, -200, "Rest days")

    assert tables(drawn(page))[0].rows == [["Role", "Rest days"], ["Duty nurse", "12"], ["Night porter", "9"]]


def test_a_wrapped_sentence_keeps_the_second_of_two_ruled_rows_whole():
    def page(canvas):
        canvas.grid([72, 200, 480], [692, 658, 606])
        for line in [
            *stacked(77, 113, ["Working Hours and", "Rest Breaks Order"], 16),
            *stacked(
                205, 113, ["Limits the length of a shift and sets the rest that is due", "between two shifts."], 16
            ),
            *stacked(77, 147, ["National Guide on", "Lifting and Carrying Heavy", "Loads"], 16),
            *stacked(205, 147, ["Describes the safe handling of goods, which is taught in", "induction week."], 16),
        ]:
            write(canvas, *line)

    assert tables(drawn(page))[0].rows[1:] == [
        [
            "National Guide on Lifting and Carrying Heavy Loads",
            "Describes the safe handling of goods, which is taught in induction week.",
        ]
    ]


def test_what_is_too_wide_for_its_cell_is_put_together_again():
    rows = [
        ["Closure", "Date", "Day", "Budget"],
        ["Harvest\nfair", "04-09-203\n0", "WEDNESDA\nY", "$1,250,0\n00"],
        ["Refurbishmen\nt", "05-09-20\n30", "Thursday\nmorning", "$12,400\n.50"],
        ["Stocktaking\nday", "06-09-2030", "Friday", "1,200\n300"],
    ]
    [found] = tables(flowed(table(rows[:3]), PROSE))
    assert found.rows[1:] == [
        ["Harvest fair", "04-09-2030", "WEDNESDAY", "$1,250,000"],
        ["Refurbishment", "05-09-2030", "Thursday morning", "$12,400.50"],
    ]
    cells = [cell for row in tables(flowed(table(rows), PROSE))[0].rows for cell in row]
    assert not {"Stocktakingday", "1,200300"} & set(cells)


def test_a_date_that_the_page_cuts_stays_in_its_row():
    first = [["Closure", "Site", "Date"], *([f"Audit {n}", "Depot", "04-09-2030"] for n in range(30))]
    first.append(["Fair", "Quay", "05-09-203"])
    rest = [["", "", "0"], ["Regatta", "Pier", "06-09-2030"], ["Parade", "Town", "07-09-2030"]]
    [found] = tables(flowed(table(first, colWidths=90), PageBreak(), table(rest, colWidths=90)))
    assert found.rows[-3:] == [["Fair", "Quay", "05-09-2030"], *rest[1:]]


def test_a_figure_halfway_down_a_list_holds_for_all_of_it():
    rows = [
        ["Service", "Members", "Guests"],
        ["Pool\nLane swimming and lessons\nSauna", "90%", "40%"],
        ["Courts\nTennis\nSquash and racketball\nPadel\nBowls", "70%", "20%"],
        ["Studio\nYoga\nSpin", "50%", "10%"],
    ]
    look = [("VALIGN", (0, 0), (-1, -1), "MIDDLE"), *LOOKS["striped"]]
    [found] = tables(flowed(PROSE, table(rows, look, colWidths=[200, 80, 80]), PROSE))
    assert found.rows == [[cell.replace("\n", " ") for cell in row] for row in rows]


def test_a_sidebar_is_no_column_of_the_table_beside_it():
    sidebar = ["Join before", "the spring", "and bring a", "friend along"]

    def page(canvas):
        for number, row in enumerate(RATES):
            for column, cell in enumerate(row):
                write(canvas, 190 + 100 * column, 100 + 16 * number, cell)
            canvas.line(186, 687 - 16 * number, 560, 687 - 16 * number)
        for line in stacked(60, 100, sidebar, 16):
            write(canvas, *line)

    assert [it.rows for it in tables(drawn(page))] == [RATES]


def test_a_sub_heading_with_a_long_remark_does_not_end_its_table():
    label = "Weekend rates (paid only for shifts that a manager has agreed in advance)"
    rows = [RATES[0], RATES[3], [label, "", "", ""], ["Porter", "20,100", "20,900", "21,300"]]
    lines = [
        (72 + 130 * column, 100 + 14 * number, cell, 10, "Helvetica-Bold" if cell == label else "Helvetica")
        for number, row in enumerate(rows)
        for column, cell in enumerate(row)
    ]
    assert [it.rows for it in tables(drawn(lines))] == [rows]
