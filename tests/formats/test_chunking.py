from ingestion.chunking import MERGED_CHARS, chunk_document
from tests.support.reading import markdown_table, read


def chunks(text, name="policy.md"):
    return chunk_document(read(text, name))


def test_small_paragraphs_merge_but_not_across_a_heading():
    found = chunks("# Policy\n\n## Leave\n\nAsk first.\n\nWait a day.\n\n## Pay\n\nIt is monthly.", "leeds policy.md")
    assert [(chunk.number, chunk.section, chunk.search_text) for chunk in found] == [
        (0, 0, "Policy (leeds) > Leave\nAsk first.\nWait a day."),
        (1, 1, "Policy (leeds) > Pay\nIt is monthly."),
    ]


def test_a_long_paragraph_is_cut_between_sentences_with_overlap():
    first, second, *_ = found = chunks(" ".join(f"Rule {n} is that Dr. Lee signs every claim." for n in range(60)))
    assert all(len(chunk.text) <= MERGED_CHARS and chunk.text.startswith("Rule") for chunk in found)
    assert first.text.endswith(second.text[: second.text.index("claim.") + len("claim.")])


def test_each_part_of_a_long_list_has_its_lead_in_and_whole_items():
    items = "\n".join(f"- Item {n} of the things that are never paid for\n  - nor part {n} of it" for n in range(40))
    found = chunks(f"We do not pay for:\n\n{items}")
    assert len(found) > 1
    assert all(chunk.text.startswith("We do not pay for:\n- Item") and not chunk.whole for chunk in found)


def test_a_short_table_is_one_chunk_under_its_caption_and_date():
    table = markdown_table("|Hotel|", "Band|City|Town", "A|90|70", "B|80|60")
    (chunk,) = chunks(f"Effective 1 May 2030\n\nNightly caps\n\n{table}")
    assert chunk.text == "Nightly caps\nEffective 1 May 2030\nHotel\nBand | City | Town\nA | 90 | 70\nB | 80 | 60"
    assert (chunk.type, chunk.blocks, chunk.rows, chunk.whole) == ("table", (2, 3), (2, 4), True)


def test_each_part_of_a_long_table_knows_its_section_and_group():
    rows = [f"{'North' * (n == 0)}|Site number {n}|{n + 100}" for n in range(150)]
    found = chunks(markdown_table("Zone|Site|Cap", "Hotels:||", *rows))
    assert len(found) > 1
    assert all(chunk.text.startswith("Zone | Site | Cap\nHotels:\nNorth | Site") for chunk in found)


def test_contacts_are_not_mixed():
    cards = ["Mira Osei\nTel: 020 7946 0101", "Tom Reyes\nTel: 020 7946 0102"]
    assert [(chunk.type, chunk.text) for chunk in chunks("\n\n".join(cards))] == [("contact", card) for card in cards]
