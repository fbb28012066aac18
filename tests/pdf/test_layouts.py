"""Pages on which lines that stand level with each other are not one line."""

from reportlab.platypus import Table

from tests.support.pdfs import GRID, PROSE, SIZE, drawn, flowed, paragraph, stacked, write
from tests.support.reading import read as read_any
from tests.support.reading import tables, texts


def read(data):
    return read_any(data, "policy.pdf")


def test_two_columns_of_short_items_are_read_one_after_the_other():
    left = [(72, 100, "Covered", 13, "Helvetica-Bold"), *stacked(72, 120, ["• Fillings", "• Crowns", "• X-rays"], 16)]
    right = [(320, 100, "Not covered", 13, "Helvetica-Bold"), *stacked(320, 120, ["• Braces", "• Veneers"], 16)]
    document = read(drawn([(72, 60, PROSE[:108]), (72, 72, PROSE[109:]), *left, *right]))
    assert [(block.path[-1], block.text) for block in document.blocks if block.type == "list"] == [
        ("Covered", "- Fillings\n- Crowns\n- X-rays"),
        ("Not covered", "- Braces\n- Veneers"),
    ]


def test_a_table_that_was_written_column_by_column_stays_a_table():
    names, offices = ["Name", "Mira Osei", "Tom Reyes", "Ada Lund"], ["Office", "Leeds", "York", "Hull"]
    (table,) = tables(read(drawn(stacked(72, 100, names, 16) + stacked(250, 100, offices, 16))))
    assert table.rows == [list(pair) for pair in zip(names, offices, strict=True)]


def test_a_borderless_table_whose_labels_are_centred_beside_their_text():
    rows = [["Kind", "Rule"], ["Study leave", PROSE], ["Jury service", PROSE[:108]], ["Moving house", PROSE]]
    cells = [list(map(paragraph, row)) for row in rows]
    style = [("VALIGN", (0, 0), (-1, -1), "MIDDLE"), ("BOTTOMPADDING", (0, 0), (-1, -1), 14)]
    assert tables(read(flowed(Table(cells, colWidths=[120, 280], style=style))))[0].rows == rows


def test_panels_in_one_ruled_row_are_prose():
    assert texts(read(flowed(Table([[paragraph(PROSE), paragraph(PROSE.upper())]], style=GRID)))) == [
        PROSE,
        PROSE.upper(),
    ]


def test_a_sentence_set_narrower_than_its_page_is_not_cut():
    lines = ["Staff who are ill for more than a week must", "send a note from their doctor to the office of"]
    lines += ["Human Resources within three days."]
    assert texts(read(drawn([(72, 60, PROSE[:108]), *stacked(72, 100, lines)])))[1] == " ".join(lines)


def test_a_header_above_the_rules_of_a_hundred_pages_gives_one_table():
    def page(number):
        def draw(canvas):
            write(canvas, 480, 40, f"Page {number + 1} of 100")
            for x, label in zip((76, 226, 326), ("Post", "Hourly", "Yearly"), strict=True):
                write(canvas, x, 120, label)
            canvas.grid([72, 222, 322, 422], [SIZE[1] - 140 - 150 * row for row in range(5)])
            for row in range(4):
                cells = f"Clerk {number}-{row}", f"{20 + row}.50", f"4{row},{100 + number}"
                for x, cell in zip((76, 226, 326), cells, strict=True):
                    write(canvas, x, 160 + 150 * row, cell)

        return draw

    (block,) = read(drawn(*map(page, range(100)))).blocks
    assert (block.table.rows[0], len(block.table.data_rows())) == (["Post", "Hourly", "Yearly"], 400)
    assert (block.table.rows[-1], block.table.row_pages[-1]) == (["Clerk 99-3", "23.50", "43,199"], 100)


def test_groups_of_rows_that_wide_gaps_part_are_one_table():
    lines = [(x, 80, label) for x, label in zip((72, 220, 320), ("Post", "Step", "Pay"), strict=True)]
    for group, post in enumerate(("Clerk", "Driver")):
        lines.append((72, 125 + 80 * group, post))
        for step in (1, 2, 3):
            y = 113 + 80 * group + 12 * step
            lines += [(220, y, str(step)), (320, y, f"{group + 3}{step},000")]
    (table,) = tables(read(drawn(lines)))
    assert (table.rows[0], table.naming_columns) == (["Post", "Step", "Pay"], [0, 1])
    assert table.data_rows()[-1].cells == ["Driver", "3", "43,000"]


def test_address_cards_side_by_side_keep_their_own_phones():
    cards = [
        [f"{town} office", f"{number} Mill Lane", f"Tel: 020 7946 010{number}"]
        for number, town in enumerate(("Leeds", "York", "Hull", "Bath"), 1)
    ]
    lines = [
        (72 + 220 * (number % 2), 100 + 50 * (number // 2) + 12 * row, text)
        for number, card in enumerate(cards)
        for row, text in enumerate(card)
    ]
    for written in (lines, sorted(lines, key=lambda line: line[1])):
        assert texts(read(drawn(written)), "contact") == ["\n".join(card) for card in cards]


def test_a_table_of_figures_with_no_header_is_named():
    document = read(flowed(Table([["Clerk", "20.50", "41,000"], ["Driver", "22.00", "44,000"]], style=GRID)))
    assert document.warnings[0].startswith("A table of figures has no header that could be read (page 1)")


def test_bullets_that_a_browser_drew_make_a_list():
    def page(canvas):
        for y, item in ((100, "Return the badge"), (114, "Hand in the laptop")):
            canvas.circle(80, SIZE[1] - y + 3, 1.8, stroke=0, fill=1)
            write(canvas, 90, y, item)

    assert texts(read(drawn(page)), "list") == ["- Return the badge\n- Hand in the laptop"]


def test_a_title_over_several_lines_and_one_that_each_page_repeats():
    cover = [(72, 200, "Staff", 40), (72, 240, "travel guide", 26)]
    head = (72, 150, "Hotels", 18, "Helvetica-Bold")
    first = [head, (72, 190, "Booking", 13, "Helvetica-Bold"), *stacked(72, 210, [PROSE[:108], PROSE[109:]])]
    document = read(drawn(cover, first, [head, *stacked(72, 190, [PROSE[109:], PROSE[:108]])]))
    assert (document.title, document.blocks[-1].path[-2:]) == ("Staff travel guide", ["Hotels", "Booking"])


def test_a_footer_with_its_page_number_in_a_box_goes():
    def page(number):
        def draw(canvas):
            write(canvas, 72, 200, f"Rule {'ABC'[number]} holds.")
            canvas.grid([72, 300, 340], [20, 40])
            write(canvas, 76, 766, "The staff manual")
            write(canvas, 306, 766, str(45 + number))

        return draw

    assert texts(read(drawn(*map(page, range(3))))) == ["Rule A holds.", "Rule B holds.", "Rule C holds."]


def test_a_dash_in_the_next_cell_is_not_part_of_a_figure():
    lines = [(72, 100, "Post"), (200, 100, "Hourly"), (300, 100, "Monthly")]
    for y, post, hourly, monthly in (
        (114, "Clerk", "20.50", "3,500"),
        (128, "Cook", "21.00 -", ""),
        (142, "Aide", "19.00", "3,300"),
    ):
        lines += [(72, y, post), (200, y, hourly), (300, y, monthly)]
    assert tables(read(drawn(lines)))[0].rows[2] == ["Cook", "21.00", "-"]
