"""Each case is a question, the words that the model quotes, and what it states."""

import pytest

from rag.answering.replies import Claim
from rag.tables.workbook import Workbook
from rag.verification.evidence import Source
from rag.verification.verdict import Fault, Unsupported
from rag.verification.verifier import verify
from tests.support.orchard import FILES, asked, claim, content, number_of, passages

PAY = "What does K-01 step 2 pay?"
BOOTS, EXAM = "How much do I get for boots?", "How much study leave for a final exam?"


@pytest.fixture(scope="module")
def check():
    workbooks = {name: Workbook(content(name)) for name in FILES}
    sources = [Source(passage, workbooks[passage.document]) for passage in passages()]
    return lambda question, *claims: verify(asked(question), [Claim(**each) for each in claims], sources)


def fault_of(check, question, *claims):
    with pytest.raises(Unsupported) as raised:
        check(question, *claims)
    return raised.value.fault


@pytest.mark.parametrize(
    ("question", "quote", "statement"),
    [
        (PAY, "34,500", "K-01 Step 2 pays $34,500 a year, effective 1 May 2025."),
        (PAY, "34,500", "It is 34,500 dollars."),
        (PAY, "34,500", "Step 2 pays $34,500 now, and $37,800 from May 1, 2026."),
        (PAY, "34,500", "Step 2 pays $34,500, and step 3 pays $35,600."),
        ("K1 step 2 in June 2024?", "31,200", "In June 2024, K-01 step 2 paid $31,200."),
        ("Top of band K-02?", "45,650", "The highest K-02 pay is $45,650."),
        ("Loyalty bonus with 7 years of service?", "$220", "With 7 years of service, the bonus is $220."),
        (BOOTS, "boot allowance", "Pickers get $85 per year for boots."),
        ("Is the boot allowance $900?", "boot allowance", "No, it is $85 a year, not $900."),
        (EXAM, "final exam", "You get six days of paid study leave for a final exam."),
        ("Study leave for a small test?", "any other test", "You get 2 days of paid study leave for any other test."),
        (EXAM, "3 weeks", "Ask for study leave at least 21 days ahead."),
        ("Can I bank 4 hours of rest?", "bank up to", "Yes, you can bank 4 hours: the limit is 9 hours."),
        ("When does the canteen open?", "canteen", "The canteen opens at 07:30."),
        ("When is the supper?", "17 October", "The harvest supper is on Saturday, October 17."),
        ("When is Wassail?", "Wassail", "Wassail is on 6 January (moved to 7 January in snow)."),
        ("Can I claim for gloves?", "Gloves", "No, you cannot be reimbursed for gloves."),
        ("Who mends ladders?", "broken ladder", "Call Wim Tasker on 020-7946-0011."),
        ("Edda's fax?", "0901", "Edda Flint's fax number is 020 7946 0901."),
        ("Is Bram Soto the beekeeper?", "Bram Soto", "Yes, Bram Soto is the Beekeeper."),
        ("Is Pia Holm the beekeeper?", "Bram Soto", "No, Pia Holm is not listed. The Beekeeper is Bram Soto."),
        ("Who is the beekeeper?", "Bram Soto", "Bram Soto is the Beekeeper."),
        ("What do I give back?", "apron", "Return these two things:\n- your ladder key\n- your apron"),
    ],
)
def test_a_right_answer_passes_in_other_words(check, question, quote, statement):
    assert check(question, claim(quote, statement)).citations


@pytest.mark.parametrize(
    ("question", "quote", "statement", "fault"),
    [
        (PAY, "35,600", "K-01 Step 2 pays $35,600.", Fault.MISPLACED),
        (PAY, "35,600", "It is $35,600.", Fault.MISPLACED),
        (PAY, "35,600", "K-01 Step 3 pays $35,600.", Fault.OFF_QUESTION),
        (PAY, "44,550", "Step 2 pays $44,550.", Fault.MISPLACED),
        (PAY, "31,200", "K-01 Step 2 pays $31,200, effective 1 May 2024.", Fault.OFF_QUESTION),
        (PAY, "37,800", "K-01 Step 2 pays $37,800.", Fault.MISPLACED),
        (PAY, "34,500", "K-01 Step 2 pays $34,500, effective 1 May 2024.", Fault.MISPLACED),
        (PAY, "34,500", "K-01 Step 2 pays $34,900.", Fault.ABSENT),
        (PAY, "34,500", "K-01 Step 2 pays €34,500.", Fault.ABSENT),
        (PAY, "34,500", "K-01 Step 2 pays $34,500 a month.", Fault.UNIT),
        ("K-01 step 9?", "35,600", "K-01 step 9 pays $35,600.", Fault.ABSENT),
        ("K-01 step 9?", "35,600", "K-01 step 3 pays $35,600.", Fault.OFF_QUESTION),
        ("K-01 steps 1 and 2?", "34,500", "They pay $33,400 and $35,600.", Fault.AMBIGUOUS),
        ("K-07 step 2?", "44,550", "K-07 step 2 pays $44,550.", Fault.MISPLACED),
        ("K-01 step 2 in 2019?", "31,200", "It paid $31,200.", Fault.AMBIGUOUS),
        ("K-01 steps 1 and 2?", "34,500", "Step 1 pays $34,500 and step 2 pays $33,400.", Fault.MISPLACED),
        ("What does K-01 pay?", "34,500", "K-01 pays $34,500.", Fault.AMBIGUOUS),
        ("Loyalty bonus with 7 years of service?", "$110", "With 7 years the bonus is $110.", Fault.MISPLACED),
    ],
)
def test_a_figure_must_be_from_the_cell_that_was_asked_for(check, question, quote, statement, fault):
    assert fault_of(check, question, claim(quote, statement)) is fault


@pytest.mark.parametrize(
    ("question", "quote", "statement", "fault"),
    [
        (EXAM, "final exam", "You get 2 days of study leave for a final exam.", Fault.MISPLACED),
        (EXAM, "final exam", "You get 6 weeks of study leave for a final exam.", Fault.ABSENT),
        (EXAM, "final exam", "You get 6 working days for a final exam.", Fault.ABSENT),
        (BOOTS, "boot allowance", "The boot allowance is $85 a month.", Fault.UNIT),
        ("What is the hat allowance?", "boot allowance", "The hat allowance is $85.", Fault.MISPLACED),
        ("What is the hat allowance?", "boot allowance", "The boot allowance is $85.", Fault.MISPLACED),
        ("How much rest can I bank?", "bank up to", "You must bank at least 9 hours of rest.", Fault.UNIT),
        (BOOTS, "boot allowance", "Pickers do not receive a boot allowance of $85.", Fault.NEGATION),
        ("Can I claim for gloves?", "Gloves", "Yes, gloves are reimbursed.", Fault.NEGATION),
        ("When does the canteen open?", "canteen", "The canteen opens at 7:30 pm.", Fault.ABSENT),
        ("When is the supper?", "17 October", "The supper is on 17 October 2027.", Fault.ABSENT),
        ("When is the supper?", "17 October", "The supper is on Friday 17 October.", Fault.ABSENT),
        ("When is Wassail this year?", "Wassail", "Wassail is on 1 January.", Fault.MISPLACED),
        ("When is the supper in 2028?", "17 October", "The supper is on 17 October.", Fault.MISPLACED),
        ("Where do I book supper?", "Book at", "Book at https://orchard.example/dinner.", Fault.ABSENT),
        ("Who cleans lockers?", "night crew", "Lockers are cleaned by Mona Reyes.", Fault.NAME),
        ("Where do I book supper?", "Book at", "Book at supper.orchard.org.", Fault.ABSENT),
        ("Where do I book supper?", "Book at", "Book in #harvest-supper.", Fault.ABSENT),
        ("Who cleans lockers?", "night crew", "Mona cleans the lockers.", Fault.NAME),
        ("Who cleans lockers?", "night crew", 'Lockers are "scrubbed by the crew".', Fault.QUOTE),
        ("Tell me about lockers", "night crew", "Lockers need a padlock bought from reception.", Fault.WORDING),
    ],
)
def test_prose_keeps_its_subject_unit_and_sense(check, question, quote, statement, fault):
    assert fault_of(check, question, claim(quote, statement)) is fault


@pytest.mark.parametrize(
    ("question", "quote", "statement"),
    [
        ("Lior Nakai's phone?", "0102", "Lior Nakai's phone is 020 7946 0102."),
        ("lior nakai phone", "0102", "It is 020 7946 0102."),
        ("Pia Holm's phone?", "0102", "It is 020 7946 0102."),
        ("Pia Holm's phone?", "0102", "Bram Soto's phone is 020 7946 0102."),
        ("Edda Soto's phone?", "0102", "Edda Soto's phone is 020 7946 0102."),
        ("How do I reach Edda?", "0901", "Call Edda Flint on 020 7946 0901."),
        ("Bram's email?", "bram@", "Bram Soto's email is bram.soto@orchard.example."),
        ("Bram's phone?", "0102", "Bram Soto's phone is 020 7946 0102 ext. 5."),
        ("What is Bram's email?", "0102", "Bram Soto's phone is 020 7946 0102."),
        ("What is the phone number of the garage?", "Bram Soto", "The Beekeeper is Bram Soto."),
        ("Who is the beekeeper?", "Edda Flint", "Edda Flint is the Beekeeper."),
        ("Who mends ladders?", "broken ladder", "For a broken ladder, call 020 7946 0022."),
        ("Lior Nakai's phone?", "$220", "Lior Nakai's phone number is 220."),
        ("Is Bram on 020 7946 0555?", "0102", "Yes, Bram Soto is on 020 7946 0555."),
    ],
)
def test_a_contact_must_share_a_row_or_block_with_its_owner(check, question, quote, statement):
    assert fault_of(check, question, claim(quote, statement))


@pytest.mark.parametrize(
    ("question", "quote", "statement"),
    [
        ("Is the boot allowance $900?", "boot allowance", "Yes, the boot allowance is $900."),
        ("Is the boot allowance $900?", "boot allowance", "The boot allowance is set at $900."),
        ("Is the boot allowance $900?", "boot allowance", "Yes, pickers receive that boot allowance."),
        ("Can I bank 12 hours of rest?", "bank up to", "You may bank your 12 hours of rest."),
        ("Is Pia Holm the beekeeper?", "Beekeeper", "Yes, Pia Holm is the Beekeeper."),
        ("Is Edda Flint the beekeeper?", "Beekeeper", "Yes, Edda Flint is the Beekeeper."),
        ("Is Edda Flint the beekeeper?", "Beekeeper", "Yes."),
        ("Is the supper on 10 October?", "17 October", "The harvest supper is on 10 October."),
    ],
)
def test_the_questions_own_value_does_not_verify_itself(check, question, quote, statement):
    assert fault_of(check, question, claim(quote, statement))


def test_a_quotation_must_be_real_but_may_be_misnumbered(check):
    right = claim("boot allowance of $85", "The boot allowance is $85 a year.")
    assert check(BOOTS, right | {"passage": 99}).citations[0].section == "Boots"
    assert fault_of(check, BOOTS, right | {"quote": "All staff get money for shoes"}) is Fault.QUOTE
    assert fault_of(check, BOOTS, right | {"passage": number_of("canteen"), "quote": ""}) is Fault.ABSENT


def test_code_does_the_sum_that_a_model_names(check):
    def total(result, operands=("$85", "3")):
        calculation = {"operation": "product", "operands": operands}
        return claim("boot allowance", f"At $85 a year, 3 years come to {result}.", calculation=calculation)

    question = "What is the boot allowance over 3 years?"
    assert check(question, total("$255")).working == ["$85 × 3 years = $255"]
    assert fault_of(check, question, total("$265")) is Fault.ARITHMETIC
    assert fault_of(check, question, total("$340", ("$85", "4"))) is Fault.ARITHMETIC
    assert fault_of(check, question, total("$255") | {"calculation": None}) is Fault.ABSENT


def test_citations_are_the_places_that_values_were_bound_to(check):
    support = check(
        "What does K-01 step 2 pay, and how much do I get for boots?",
        claim("1 May 2025 | 33,400", "K-01 Step 2 pays $34,500, effective 1 May 2025."),
        claim("Pickers", "The boot allowance is $85 a year."),
    )
    assert [(each.document, each.row, each.column, each.quote) for each in support.citations] == [
        ("pay.md", "1 May 2025", "Step 2", "34,500"),
        ("handbook.md", None, None, "Pickers receive a boot allowance of $85 a year."),
    ]
