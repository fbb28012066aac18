"""Each case is a question, some words of the units that the model cites, and what it states."""

import random
from dataclasses import replace

import pytest

from rag.answers import Earlier
from rag.evidence import Evidence
from rag.verification.verifier import Claim, Fault, Kind, Support, verify, verify_remark
from tests.support.claims import asked, claim, seen, units_of

PAY = "What does K-01 step 2 pay?"
BOOTS, EXAM = "How much do I get for boots?", "How much study leave for a final exam?"
MEALS = "was $40 & now $50"


def check(question, *claims):
    return verify(claims, asked(question), seen())


def outcome(question, *parts):
    return check(question, claim(*parts))[0]


def kind(question, *parts):
    return getattr(outcome(question, *parts), "kind", None)


@pytest.mark.parametrize(
    ("question", "cites", "text"),
    [
        (PAY, "34,500", "K-01 Step 2 pays $34,500 a year, effective 1 May 2025."),
        (PAY, "34,500", "It is 34,500 dollars."),
        (PAY, "34,500", "Step 2 pays $34,500, and step 3 pays $35,600."),
        (PAY, "34,500 & 31,200", "It rose from $31,200 in 2024 to $34,500 in 2025."),
        ("K-01 step 2 in June 2024?", "31,200", "It paid $31,200."),
        ("Who is the beekeeper?", "Bram", "Bram Soto"),
        ("Top of band K-02?", "45,650", "The highest K-02 pay is $45,650."),
        ("Bonus with 7 years of service?", "$220", "With 7 years of service, the bonus is $220."),
        ("Hotel in Appleby?", "$140", "A room in Appleby may cost $140 in summer and $90 in winter."),
        (BOOTS, "", "The boot allowance is $85 a year."),
        (BOOTS, "boot", "You can spend $85 annually on footwear."),
        ("Is the boot allowance $900?", "boot", "No, it is $85 a year, not $900."),
        (EXAM, "final exam", "You get six days of paid study leave for a final exam."),
        (EXAM, "final exam", "You get 6 paid days off."),
        ("Can I bank 4 hours of rest?", "bank up to", "Yes, you can bank 4 hours."),
        ("Can I bank 12 hours of rest?", "bank up to", "You cannot bank more than 9 hours, so 12 hours is too many."),
        ("My boots cost $120. Covered?", "boot", "Your $120 boots are covered up to $85."),
        ("When does the canteen open?", "canteen", "The canteen opens at 07:30."),
        ("When is the supper?", "17 October", "The harvest supper is on Saturday, October 17."),
        ("When is Blossom Day?", "Blossom", "Blossom Day is the 2nd Monday of May."),
        ("Where do I book?", "Book at", "Book at https://orchard.example/Supper."),
        ("Can I claim for gloves?", "Gloves", "No, you cannot be reimbursed for gloves."),
        ("Is sun cream paid for?", "sun cream", "Sun cream is not paid for."),
        ("Who mends ladders?", "broken ladder", "Call Wim Tasker on 020-7946-0011."),
        ("Edda's fax?", "0901", "Edda Flint's fax number is 020 7946 0901."),
        ("Is Pia Holm the beekeeper?", "Bram", "No, Pia Holm is not listed. The Beekeeper is Bram Soto."),
        ("Who tidies lockers?", "night crew", "One of the night crew looks after that."),
        ("¿Cuánto pagan por mudanza?", "A move", "La empresa paga hasta 1.250,50 $ por una mudanza."),
        ("Combien pour K-01?", "34,500", "Le salaire annuel est de 34 500 $ pour cet échelon."),
        ("Wann ist das Essen?", "17 October", "Das Erntedankessen findet am 17. Oktober 2026 statt."),
        ("休暇は何日ですか", "20 days", "休暇は年に20日です。"),
    ],
)
def test_a_right_claim_passes_in_other_words(question, cites, text):
    assert isinstance(result := outcome(question, cites, text), Support), result


@pytest.mark.parametrize(
    ("question", "cites", "text"),
    [
        (PAY, "35,600", "K-01 Step 2 pays $35,600."),
        (PAY, "35,600", "It is $35,600."),
        (PAY, "31,200", "K-01 Step 2 pays $31,200."),
        (PAY, "44,550", "K-01 step 2 pays $44,550."),
        (PAY, "34,500", "Step 2 pays $34,500, effective 1 May 2024."),
        ("K-01 steps 1 and 2?", "34,500", "Step 1 pays $34,500 and step 2 pays $33,400."),
        ("Bonus with 7 years of service?", "$110", "With 7 years the bonus is $110."),
        ("Hotel in Appleby?", "$140", "A hotel in Appleby may cost $90 in summer."),
        ("Hotel in Appleby?", "$170", "A hotel in Appleby may cost $170 in summer."),
        ("Lior Nakai's phone?", "0102", "Lior Nakai's phone is 020 7946 0102."),
        ("lior nakai phone", "0102", "It is 020 7946 0102."),
        ("Edda's phone?", "0901", "Edda Flint's phone is 020 7946 0901."),
        ("Who mends ladders?", "wasp", "For a broken ladder, call 020 7946 0022."),
        (EXAM, "final exam", "You get 2 days for a final exam."),
    ],
)
def test_a_neighbours_figure_is_stopped(question, cites, text):
    assert kind(question, cites, text) is Kind.NEIGHBOUR


@pytest.mark.parametrize(
    ("question", "cites", "text", "fault"),
    [
        (PAY, "34,500", "K-01 Step 2 pays $34,900.", Kind.FIGURE),
        (PAY, "34,500", "K-01 Step 2 pays €34,500.", Kind.UNIT),
        (PAY, "34,500", "K-01 Step 2 pays $34,500 a month.", Kind.UNIT),
        (EXAM, "final exam", "You get 6 weeks of study leave for a final exam.", Kind.UNIT),
        (EXAM, "final exam", "You get seven days of study leave for a final exam.", Kind.FIGURE),
        (BOOTS, "boot", "The boot allowance is $85 a month.", Kind.UNIT),
        (BOOTS, "boot", "There is a monthly boot allowance of $85.", Kind.UNIT),
        (BOOTS, "boot", "The boot allowance is $85 million.", Kind.FIGURE),
        ("Padlocks?", "padlocks", "Buy three padlocks.", Kind.FIGURE),
        ("How much rest?", "bank up to", "You must bank at least 9 hours of rest.", Kind.BOUND),
        (BOOTS, "boot", "Pickers do not receive a boot allowance of $85.", Kind.DENIAL),
        ("Can I claim for gloves?", "Gloves", "Yes, gloves are reimbursed.", Kind.DENIAL),
        ("When does the canteen open?", "canteen", "The canteen opens at 7:30 pm.", Kind.FIGURE),
        ("When is the supper?", "17 October", "The supper is on 17 October 2027.", Kind.FIGURE),
        ("When is the supper?", "17 October", "The supper is on Friday 17 October.", Kind.FIGURE),
        ("When is Blossom Day?", "Blossom", "Blossom Day is the third Monday in May.", Kind.FIGURE),
        ("Who is the treasurer?", "Bram", "Bram Soto", Kind.UNRELATED),
        ("Are lockers free?", "", "They are free.", Kind.UNRELATED),
        ("Where do I book?", "Book at", "Book at https://orchard.example/dinner.", Kind.CONTACT),
        ("Where do I book?", "Book at", "Book at https://orchard.example/supper.", Kind.CONTACT),
        ("Where do I book?", "Book at", "Book at supper.orchard.org.", Kind.CONTACT),
        ("Where do I book?", "Book at", "Book in #harvest-supper.", Kind.CONTACT),
        ("Bram's email?", "bram@", "Bram Soto's email is bram.soto@orchard.example.", Kind.CONTACT),
        ("Bram's phone?", "0102", "Bram Soto's phone is 020 7946 0102 ext. 5.", Kind.CONTACT),
        ("Who cleans lockers?", "night crew", "Lockers are cleaned by Mona Reyes.", Kind.NAME),
        ("locker cleaner", "night crew", "Lockers cleaned by night crew under Mona Reyes", Kind.NAME),
        ("¿Teléfono de Pia Holm?", "0102", "Puedes llamar a Pia Holm al 020 7946 0102.", Kind.NAME),
        ("Pia Holm's phone?", "0102", "Pia Holm's phone is 020 7946 0102.", Kind.NAME),
        ("Who is the beekeeper?", "Bram", "Edda Flint is the Beekeeper.", Kind.NAME),
        ("Is Pia Holm the beekeeper?", "Bram", "Yes, Pia Holm is the Beekeeper.", Kind.NAME),
        (
            "Tell me about lockers",
            "night crew",
            "Bicycles must be registered with reception on arrival.",
            Kind.UNRELATED,
        ),
        ("¿Cuánto pagan?", "A move", "La empresa paga hasta 1.350,50 $ por una mudanza.", Kind.FIGURE),
        ("¿Cuántos días?", "final exam", "Tienes 6 semanas para un examen final.", Kind.UNIT),
        ("Wann ist das Essen?", "17 October", "Das Essen findet am 17. November 2026 statt.", Kind.FIGURE),
        ("休暇は何日ですか", "20 days", "休暇は年に25日です。", Kind.FIGURE),
    ],
)
def test_a_claim_keeps_its_figures_names_and_sense(question, cites, text, fault):
    assert kind(question, cites, text) is fault


@pytest.mark.parametrize(
    ("question", "cites", "text"),
    [
        ("Is it $9,000?", "boot", "Yes, $9,000."),
        ("Is the boot allowance $900?", "boot", "Yes, the boot allowance is $900."),
        ("Is the boot allowance $900?", "boot", "Your boot allowance is set at $900."),
        ("Is the boot allowance $900?", "boot", "Pickers have a boot allowance of $900."),
        ("Is the locker fee $30?", "night crew", "The locker fee is $30."),
        ("Can I bank 12 hours of rest?", "bank up to", "You may bank 12 hours of rest."),
        ("Is the supper on 10 October?", "17 October", "The harvest supper is on 10 October."),
        ("Is Bram on 020 7946 0555?", "0102", "Yes, Bram Soto is on 020 7946 0555."),
    ],
)
def test_the_askers_figure_does_not_pass_for_the_policys(question, cites, text):
    assert kind(question, cites, text) is Kind.ECHO


@pytest.mark.parametrize(
    ("question", "cites", "text", "right", "wrong"),
    [
        ("Referral?", "two payments", "You get $60 after {} months.", "4", "2"),
        ("Referral?", "two payments", "You get {} after 4 months and $70 after 9 months.", "$60", "$70"),
        ("Loan for a van?", "$800", "A loan is limited to {} for a van.", "$800", "$300"),
        ("Missed the loan claim?", "wait 1", "You must wait 1 {}.", "year", "month"),
        ("Can I bank 4 hours?", "bank up to", "You may bank up to 9 hours, so your {} hours are fine.", "4", "9"),
        ("Wassail?", "8 January", "The {}-2027 closures include Wassail Day.", "2026", "2025"),
        ("Autumn press run?", "Autumn", "The Autumn run is from {} to 20 November.", "1 September", "20 November"),
        ("Closures?", "8 January & 9 January", "Wassail Day is {} January 2027.", "8", "9"),
        ("Blossom Day?", "Blossom", "Blossom Day is on 11 May {}.", "2026", "2037"),
        ("Hotel in Appleby?", "$140", "The limit for Appleby in summer is {}.", "$140", "$170"),
    ],
)
def test_a_figure_that_only_coincides_with_another_is_stopped(question, cites, text, right, wrong):
    assert kind(question, cites, text.format(right)) is None
    assert kind(question, cites, text.format(wrong)) is not None


def stated_of(document, question, text, *calculations):
    """The kind of fault in a claim that cites all of a small document."""
    units = tuple(units_of("rules.md", document))
    return getattr(verify([Claim(text, units, calculations)], asked(question), units)[0], "kind", None)


FEES = "| Trade | {} |\n|---|---|\n| Cooper | 2000 |\n| Picker | 1500 |"


@pytest.mark.parametrize(
    ("document", "text", "right", "wrong"),
    [
        (FEES.format("Fee"), "A cooper's fee is {}2000.", "", "$"),
        (FEES.format("Fee"), "A cooper's fee is 2000{}.", "", " a month"),
        (FEES.format("Fee (CHF)"), "A cooper's fee is {}2000.", "CHF ", "€"),
        (FEES.format("Horas"), "A cooper works 2000 {}.", "hours", "days"),
        ("La empresa paga 50 € por mes a cada tonelero.", "A cooper gets {}50 a month.", "€", "$"),
        (FEES.format("Hours a year"), "A cooper works 2000 {}.", "hours", "days"),
        (FEES.format("Monthly fee") + "\n\nA weekly report is due.", "A cooper gets 2000 a {}.", "month", "week"),
        (
            FEES.format("Fee") + "\n\n# Shop\n\nTea is £2, cake £3 and a map $4.",
            "A cooper gets {}2000.",
            "£",
            "$",
        ),
        ("Staff have 20 days off in the holiday year.", "You have 20 days a {}.", "year", "month"),
        ("Staff may work one day a week at home.", "You may work one day a {} at home.", "week", "month"),
        ("A note is due on the eighth day.", "Send a note on the eighth {}.", "day", "week"),
        ("A second loan within 18 months has a bond of two years.", "The bond is 2 {}.", "years", "months"),
    ],
)
def test_a_unit_currency_or_period_needs_support(document, text, right, wrong):
    assert stated_of(document, "Tell me the rule.", text.format(right)) is None
    assert stated_of(document, "Tell me the rule.", text.format(wrong)) is not None


@pytest.mark.parametrize(
    ("document", "question", "expression", "text", "right", "wrong"),
    [
        ("A shift is 8 hours.", "I work 3 days.", "3 * 8", "That is 24 {}.", "hours", "days"),
        ("The grant is $50 a month.", "In all?", "50 * 12", "It is $600 a {}.", "year", "month"),
        ("The grant is $50 a month.", "In all?", "50 * 12", "It is $600 over 12 {}.", "months", "years"),
        ("You get 20 days for 40 hours.", "I do 30 hours.", "20 * 30 / 40", "You get 15 {}.", "days", "hours"),
        ("Driving is paid at 45p a mile.", "I drove 200 miles.", "0.45 * 200", "You get {}90.", "£", "$"),
    ],
)
def test_a_result_has_the_unit_and_period_of_its_sum(document, question, expression, text, right, wrong):
    assert stated_of(document, question, text.format(right), expression) is None
    assert stated_of(document, question, text.format(wrong), expression) is Kind.UNIT


@pytest.mark.parametrize(
    ("question", "cites", "text", "right", "wrong"),
    [
        ("K-01 pay?", "34,500", "From 1 May 2025, Step {} pays $34,500.", "2", "3"),
        ("Bonus after 7 years?", "$220", "For over 5 years of service it is ${}.", "220", "5"),
        ("Edda's email?", "0901", "Edda Flint's email is {}.", "edda@orchard.example", "020 7946 0101"),
    ],
)
def test_a_label_or_another_sort_of_cell_does_not_pass_for_a_cell(question, cites, text, right, wrong):
    assert kind(question, cites, text.format(right)) is None
    assert kind(question, cites, text.format(wrong)) is Kind.NEIGHBOUR


def test_columns_are_told_apart_by_the_headers_that_differ():
    page = """<table><tr><th rowspan="2">Step</th><th colspan="2">Scale with a 5% rise</th></tr>
    <tr><th>Lane 4</th><th>Lane 5</th></tr><tr><td>9</td><td>$310</td><td>$340</td></tr></table>"""
    rows = tuple(units_of("scale.html", page))
    claims = [Claim(f"Step 9, Lane 5 pays {pay} on the scale with a 5% rise.", rows) for pay in ("$340", "$310")]
    assert [type(verify([each], asked("Pay?"), rows)[0]) for each in claims] == [Support, Fault]


def test_a_date_that_is_copied_passes_in_either_order():
    table = "| Feast | Date |\n|---|---|\n| Wassail | 06/05/13 |\n| Blossom | 25/12/13 |"
    assert stated_of(table, "When was Wassail?", "Wassail was on 06/05/13.") is None


def test_an_operand_does_not_pass_for_the_result():
    question, text = "I spent $30 on boots. What is left?", "You have {} left of the $85, after the $30."
    assert kind(question, "boot", text.format("$55"), "85 - 30") is None
    assert kind(question, "boot", text.format("$30"), "85 - 30") is Kind.ARITHMETIC


def test_code_does_the_sum_and_gives_the_right_result():
    question = "What is the boot allowance over 3 years?"
    support = outcome(question, "boot", "At $85 a year, 3 years come to $255.", "$85 * 3")
    assert (support.working, support.values) == (["$85 × 3 = $255"], ["$255"])
    fault = outcome(question, "boot", "3 years come to $265.", "85 * 3")
    assert fault.kind is Kind.ARITHMETIC and "85 × 3 = 255" in fault.message
    assert kind(question, "boot", "3 years come to $765.", "85 * 9") is Kind.ARITHMETIC
    assert kind(question, "boot", "3 years come to €255.", "85 * 3") is Kind.UNIT
    assert kind(question, "boot", "3 years come to $999.", "999") is not None
    assert kind(question, "boot", "3 years come to $255.") is Kind.FIGURE


def test_a_sum_may_take_two_steps_and_two_claims_and_be_rounded():
    first, second = check(
        "I work 25 hours and will be here 7 months. Holiday?",
        claim("20 days & 40-hour", "At 25 hours you earn 12.5 days a year.", "25 / 40", "0.625 * 20"),
        claim("", "For 7 months that is about 7.3 days.", "12.5 * 7 / 12"),
    )
    assert first.working == ["25 ÷ 40 = 0.625", "0.625 × 20 = 12.5"]
    assert second.working[-1] == "12.5 × 7 ÷ 12 ≈ 7.29"
    assert seen()[4] in second.evidence


def test_dates_are_computed_from_earlier_questions_and_today():
    ask = asked("And when must I ask?", earlier=[Earlier(question="My exam is on 20 April. Leave?")])
    right, wrong = (claim("3 weeks", f"Ask by {day}.", "2026-04-20 - 3 weeks") for day in ("30 March", "31 March"))
    assert verify([right], ask, seen())[0].values == ["30 March"]
    assert "30 March 2026" in verify([wrong], ask, seen())[0].message
    assert kind("How long to the supper?", "17 October", "It is in 229 days.", "2026-10-17 - 2026-03-02") is None


@pytest.mark.parametrize(
    "text",
    [
        "The limit was $40 and is $50, so it {} by $10.",
        "The limit {} from $40 to $50.",
        "The limit {} by $10.",
        "It {} by 25%, to $50 from $40.",
    ],
)
def test_a_rise_must_be_a_rise(text):
    sums = ("50 - 40", "(50 - 40) / 40 * 100")
    assert kind("Meal limit change?", MEALS, text.format("rose"), *sums) is None
    assert kind("Meal limit change?", MEALS, text.format("fell"), *sums) is Kind.DIRECTION


@pytest.mark.parametrize(
    ("document", "text", "right", "wrong", "fault"),
    [
        ("The levy increased by 4%.", "The levy {} by 4%.", "rose", "fell", Kind.DIRECTION),
        ("The levy was reduced by $6.", "The levy went {} by $6.", "down", "up", Kind.DIRECTION),
        ("A gift under $25 may be kept.", "You may keep a gift {} $25.", "below", "over", Kind.BOUND),
        ("Loads are at most 20 kg.", "Loads may {} 20 kg.", "not be over", "be at least", Kind.BOUND),
        (
            "Glass jars, cans or kegs aren't sold. Staff get aprons.",
            "{}.",
            "No glass jars",
            "Staff get no aprons",
            Kind.DENIAL,
        ),
        ("Staff get aprons, but not hats.", "Staff {} aprons.", "get", "do not get", Kind.DENIAL),
    ],
)
def test_the_sources_own_wording_is_not_reversed(document, text, right, wrong, fault):
    assert stated_of(document, "Tell me the rule.", text.format(right)) is None
    assert stated_of(document, "Tell me the rule.", text.format(wrong)) is fault


def test_a_row_is_narrowed_to_its_cell():
    pay = outcome(PAY, "34,500", "K-01 Step 2 pays $34,500, effective 1 May 2025.")
    assert [(cell.row_label, cell.column_label) for cell in pay.evidence] == [("1 May 2025", "Step 2")]
    assert pay.values == ["$34,500"]


def test_a_table_with_no_header_is_no_reason_to_stop():
    rows = list(
        units_of(
            "rates.html", "<table><tr><td>Cooper</td><td>31.5</td></tr><tr><td>Picker</td><td>18.2</td></tr></table>"
        )
    )
    [result] = verify([Claim("A picker earns $18.20 an hour.", (rows[-1],))], asked("Picker pay?"), rows)
    assert isinstance(result, Support)


@pytest.mark.parametrize(
    ("cell", "text", "sums", "fault"),
    [
        ("18.2", "For 3 hours a picker earns $54.60.", ("18.2 * 3",), None),
        ("£18.20", "A picker earns £18.20 an hour.", (), None),
        ("£18.20", "A picker earns $18.20 an hour.", (), Kind.UNIT),
        ("18.2 a day", "A picker earns $18.20 an hour.", (), Kind.UNIT),
    ],
)
def test_a_cell_with_no_header_is_held_only_to_what_was_read(cell, text, sums, fault):
    page = f"<table><tr><td>Cooper</td><td>31.5</td></tr><tr><td>Picker</td><td>{cell}</td></tr></table>"
    rows = list(units_of("rates.html", page))
    [result] = verify([Claim(text, (rows[-1],), sums)], asked("Picker pay for 3 hours?"), rows)
    assert getattr(result, "kind", None) is fault


def test_a_look_ups_result_is_cited_with_its_working():
    row = next(unit for unit in seen() if "$110" in unit.text)
    total = Evidence(row.content, row.block_number, "The sum of Bonus is $660.", basis=(row,), working=("3 rows",))
    right, wrong = verify(
        [Claim(f"They add up to {sum_}.", (total,)) for sum_ in ("$660", "$670")], asked("Sum?"), [total]
    )
    assert (right.evidence, right.working, wrong.kind) == ((total,), ["3 rows"], Kind.FIGURE)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("The table has no step 9: the steps stop at 3.", None),
        ("Do you mean Appleby or Perryford?", None),
        ("I found no rule on that. Wim Tasker is on 020 7946 0011.", None),
        ("It is usually about $500.", Kind.FIGURE),
        ("You might get 85 days.", Kind.FIGURE),
        ("Try asking Mona Reyes.", Kind.NAME),
        ("Write to hr@orchard.example.", Kind.CONTACT),
    ],
)
def test_a_remark_invents_nothing(text, fault):
    assert getattr(verify_remark(text, asked("K-01 step 9?"), seen()), "kind", None) is fault


def test_any_text_gets_one_outcome_a_claim():
    chance = random.Random(2)
    parts = [
        *"$%-/:,.() ",
        "0",
        "31",
        "2026",
        "9" * 40,
        "0.000000001",
        "٣",
        " May ",
        " days",
        " fell ",
        "Yes",
        " febrero ",
    ]
    for _ in range(300):
        text, question, expression = ("".join(chance.choices(parts, k=chance.randint(0, 9))) for _ in range(3))
        made = replace(claim("", text, expression, "85 / 12"), evidence=tuple(chance.sample(seen(), 2)))
        assert isinstance(check(question, made)[0], Support | Fault)
        assert isinstance(verify_remark(text, asked(question), seen()), Fault | None)


def test_a_sum_does_not_hide_a_neighbouring_cell_or_the_askers_guess():
    question, text = "Three nights in Appleby?", "Three summer nights at a hotel in Appleby cost ${}."
    assert kind(question, "$140", text.format(420), "140 * 3") is None
    assert kind(question, "$140", text.format(270), "90 * 3") is Kind.NEIGHBOUR
    assert kind("Is it $900?", "boot", "Yes, it is $900.", "900 * 1") is Kind.ECHO


def test_a_sentence_with_hundreds_of_figures_is_checked():
    days = [f"{n} days" for n in range(1, 400)]
    units = tuple(units_of("list.md", ", ".join(days)))
    right, wrong = (Claim(", ".join([*days[:40], last]), units) for last in ("399 days", "401 days"))
    assert [type(each) for each in verify([right, wrong], asked("Which?"), units)] == [Support, Fault]


def test_a_table_that_names_no_currency_has_that_of_the_other_passages():
    rows, other = tuple(units_of("fees.md", FEES.format("Fee"))), units_of("shop.md", "Tea is £2.")
    claims = [Claim(f"A cooper's fee is {sign}2000 a year.", rows) for sign in "£$"]
    assert [type(verify([each], asked("Fee?"), [*rows, *other])[0]) for each in claims] == [Support, Fault]


def test_a_row_that_is_named_by_a_sentence_is_told_from_its_neighbour():
    table = """| Case | Leave |\n|---|---|
| On the death of a spouse, a cohabiting partner or a child in the employee's care | 20 days |
| On the death of any other relative who is listed in the definitions above | 5 days |"""
    rows = tuple(units_of("leave.md", table))
    claims = [Claim(f"For a cohabiting partner you get {days} days.", (rows[n],)) for n, days in ((-2, 20), (-1, 5))]
    assert [type(verify([each], asked("Leave?"), rows)[0]) for each in claims] == [Support, Fault]


@pytest.mark.parametrize(("period", "fault"), [("month", None), ("year", Kind.UNIT)])
def test_a_rise_in_a_note_lends_the_pay_no_period(period, fault):
    table = "| Post | Pay |\n|---|---|\n| Cooper | $3,150 |\n| Picker | $1,820 |\n"
    units = units_of("pay.md", f"# Pay\n\n{table}\nNote: pay is per month, and rises by 2% per year.\n")
    row = next(unit for unit in units if "Picker" in unit.text)
    [result] = verify([Claim(f"A picker earns $1,820 per {period}.", (row,))], asked("Picker pay?"), [row])
    assert getattr(result, "kind", None) is fault


@pytest.mark.parametrize(
    ("text", "passes"),
    [
        ("Orchard Works' fax number is 020 7946 0902.", True),
        ("Orchard Works' fax number is 020 7946 0102.", False),
        ("Orchard Works' phone number is 020 7946 0902.", False),
        ("The phone is 020 7946 0102 and the fax is 020 7946 0902.", True),
    ],
)
def test_a_fax_is_told_from_the_phone_beside_it(text, passes):
    units = tuple(units_of("a.md", "Orchard Works Phone: 020 7946 0102 ● Fax: 020 7946 0902"))
    [outcome] = verify([Claim(text, units)], asked("How do I reach Orchard Works?"), units)
    assert isinstance(outcome, Support) == passes
