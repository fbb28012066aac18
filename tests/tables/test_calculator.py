import random
from datetime import date
from decimal import Decimal

import pytest

from rag.tables.calculator import CalculationError, calculate


@pytest.mark.parametrize(
    ("expression", "working"),
    [
        ("2 + 3 * 4", "2 + 3 × 4 = 14"),
        ("(2 + 3) x 4", "(2 + 3) × 4 = 20"),
        ("10 - 4 - 3", "10 − 4 − 3 = 3"),
        ("0.1 + 0.2", "0.1 + 0.2 = 0.3"),
        ("20 * 7 / 12", "20 × 7 ÷ 12 ≈ 11.67"),
        ("$1,250 * 15%", "$1,250 × 15% = $187.50"),
        ("200 * (1 + 5%)", "200 × (1 + 5%) = 210"),
        ("($50 - $40) / $40 * 100", "($50 − $40) ÷ $40 × 100 = 25"),
        ("120 miles * $0.655 = 1", "120 miles × $0.655 = $78.60"),
        ("40 - 50", "40 − 50 = −10"),
        ("min(18 * 7 / 12, 10)", "the lower of (18 × 7 ÷ 12) and 10 = 10"),
        ("max(0, -3) + 2", "(the higher of 0 and −3) + 2 = 2"),
        ("round(2.5)", "2.5 rounded = 3"),
        ("round(10 / 3, 1)", "(10 ÷ 3) rounded = 3.3"),
        ("floor(7 / 2) * ceil(0.1)", "((7 ÷ 2) rounded down) × (0.1 rounded up) = 3"),
        ("abs(40 - 50)", "the size of (40 − 50) = 10"),
        ("2026-03-18 + 90 days", "18 March 2026 + 90 days = 16 June 2026"),
        ("2026-08-31 + 6 months", "31 August 2026 + 6 months = 28 February 2027"),
        ("2026-03-18 - 2 * 3 weeks", "18 March 2026 − 2 × 3 weeks = 4 February 2026"),
        ("10 - (4 - 3) - 8 / (2 * 2)", "10 − (4 − 3) − 8 ÷ (2 × 2) = 7"),
        ("2026-03-18 - 2026-01-01 + 1", "18 March 2026 − 1 January 2026 + 1 = 77"),
        ("min(2026-05-01, 2026-04-01)", "the earlier of 1 May 2026 and 1 April 2026 = 1 April 2026"),
    ],
)
def test_the_working_reads_as_a_person_would_write_it(expression, working):
    assert calculate(expression).working == working


def test_operands_and_steps_are_given_for_checking():
    result = calculate("round(900 / 12 + 15% * 40, 2)")
    assert [(operand.value, operand.scales) for operand in result.operands] == [
        (900, True),
        (12, True),
        (15, True),
        (40, True),
    ]
    assert result.steps == (75, 6, 81, 81)
    assert not calculate("2026-01-01 + 12").operands[1].scales
    assert calculate("2026-01-01 + 1 year").value == date(2027, 1, 1)


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("", "only figures"),
        ("1 / (2 - 2)", "zero"),
        ("2 ** 8", "only figures"),
        ("__import__('os')", "only figures"),
        ("5 million", "only figures"),
        ("1 2", "only figures"),
        ("(1,5) * 2", "only figures"),
        ("200 + 5%", "factor"),
        ("min(500,300)", "space after each comma"),
        ("2026-02-30 + 1", "not a date"),
        ("2026-02-01 * 2", "date"),
        ("2026-02-01 + 5 working days", "calendar days"),
        ("2026-02-01 + 99999999 years", "out of range"),
        ("round(1, 99)", "decimal places"),
        ("99999999 * 99999999", "too large"),
        ("(" * 290 + "1" + ")" * 290, "only figures"),
        ("min(1, 2).real", "only figures"),
        ("1+" * 400 + "1", "characters"),
    ],
)
def test_what_cannot_be_computed_says_why(expression, cause):
    with pytest.raises(CalculationError, match=cause):
        calculate(expression)


def test_any_text_gives_a_result_or_a_calculation_error():
    chance = random.Random(1)
    parts = [*"+-*/(),%", "0", "7", ".5", "9" * 14, "0." + "0" * 40 + "1", "2026-01-31", " days", "min(", "round(", " "]
    computed = 0
    for _ in range(5000):
        try:
            result = calculate("".join(chance.choices(parts, k=chance.randint(1, 6))))
        except CalculationError:
            continue
        computed += isinstance(result.value, Decimal | date) and bool(result.working)
    assert computed > 100
