"""Amounts and bands of amounts."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from rag.text.values.types import Found, Interval, Number
from rag.text.words import RANKS, has_digit, word_pairs, word_set, words

LONGEST_FIGURE = 24
"""More digits than this are no amount, and are beyond the precision of Decimal."""
_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth"
_ORDINALS += " fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
NUMBER_WORDS = {word: n for n, word in enumerate(_SMALL.split())} | {
    word: 10 * n for n, word in enumerate(_TENS.split(), 2)
}
ORDINAL_WORDS = {word: n for n, word in enumerate(_ORDINALS.split(), 1)}
SCALES = {
    **dict.fromkeys(("thousand", "k"), 10**3),
    **dict.fromkeys(("lakh", "lac"), 10**5),
    **dict.fromkeys(("million", "mn", "m"), 10**6),
    **dict.fromkeys(("crore", "cr"), 10**7),
    **dict.fromkeys(("billion", "bn"), 10**9),
}
UNITS = {
    **dict.fromkeys(("%", "percent", "per cent", "pct"), "%"),
    **dict.fromkeys(("minute", "min"), "minute"),
    **dict.fromkeys(("hour", "hr"), "hour"),
    **dict.fromkeys(("week", "wk"), "week"),
    **dict.fromkeys(("month", "mo", "mth"), "month"),
    **dict.fromkeys(("year", "yr"), "year"),
    **dict.fromkeys(("km", "kilometre", "kilometer"), "km"),
    **dict.fromkeys(("working day", "business day", "work day", "workday"), "working day"),
    **{unit: unit for unit in ("day", "calendar day", "night", "shift", "mile", "kg", "cent")},
    **dict.fromkeys(("pence", "p"), "pence"),
    "¢": "cent",
}
PERIODS = word_pairs(
    """hourly:hour, daily:day, diem:day, nightly:day, weekly:week, fortnightly:fortnight, biweekly:fortnight,
    monthly:month, quarterly:quarter, yearly:year, annual:year, annually:year, annum:year"""
)
PER = word_set("per a an each every")
CURRENCY_NAMES = {"dollar": "$", "buck": "$", "euro": "€", "pound": "£", "rupee": "₹", "rs": "₹", "inr": "₹"}
CURRENCY_NAMES |= {"eur": "€", "gbp": "£", "usd": "$", "us$": "$"}
_ISO = "USD|EUR|GBP|INR|CAD|AUD|NZD|SGD|HKD|CHF|JPY|CNY|RMB|SEK|NOK|DKK|PLN|CZK|ZAR|KES|NGN|RWF|AED|SAR|BRL|MXN|MYR|PHP"
_FRACTIONS = {key: Decimal(n) / 4 for n, keys in enumerate(("¼ 1/4", "½ 1/2", "¾ 3/4"), 1) for key in keys.split()}
_LETTERS = re.compile(r"[a-z]+|[¼½¾]")
_OPENERS = frozenset((*NUMBER_WORDS, *ORDINAL_WORDS, *_FRACTIONS, "half"))


def _either(choices: Iterable[str]) -> str:
    return "|".join(sorted(map(re.escape, choices), key=len, reverse=True))


_WORD, _UNIT = rf"(?:{_either(NUMBER_WORDS)})", _either([unit for unit in UNITS if len(unit) > 1])
_WORDS = rf"{_WORD}(?:(?:[ -]|(?<=hundred)\ and\ |(?<=thousand)\ and\ )(?:{_WORD}|hundred|thousand)\b)*"
_DIGITS = (
    r"\d{1,3}(?:,\d{2,3})*,\d{3}(?!\d)(?:\.\d+)?"  # 1,234,567.8 and 12,34,567
    r"|[1-9]\d{0,2}(?:\.\d{3})+,\d+|[1-9]\d{0,2}(?:\.\d{3}){2,}(?!\d)"  # 1.234,5 and 1.234.567
    r"|\d{1,3}(?:[\u00a0\u202f\u2009'’]\d{3})+(?!\d)(?:[.,]\d+)?"
    r"|\d+,\d{1,2}(?![\d,])(?=\s?(?:€|%|EUR|$))"
    r"|\d+(?:\.\d+)?|\.\d+"
)
_SYMBOL = rf"(?:(?<![a-z])(?:US|CA?|AU?|NZ|HK|S))?\$|[€£¥₹₦₱₵]|\b(?:(?-i:{_ISO})|usd|eur|gbp|inr|rs)\.?"
# After a rank's word a figure has no singular unit: "band 5 night rate" is not five nights.
_NUMBER = re.compile(
    rf"""(?P<rank>{"|".join(rf"(?<={word}[ ])" for word in RANKS)})?(?P<minus>(?<![\w)%.])(?<![\d%]\ )[-−])?
    (?:(?P<before>{_SYMBOL})\s?(?P<inner>[-−])?|(?<![\w.]))
    (?:(?P<digits>{_DIGITS})(?P<fraction>\s?[½¼¾]|\ (?:1/2|[13]/4)\b)?(?P<nth>(?:st|nd|rd|th)\b)?
      |(?P<part>[½¼¾]|\bhalf(?=\ an?\ |[ -](?:hour|day|week|month|year|time)s?\b)(?:\ an?\b)?|\bone[ -]half\b)
      |\b(?P<words>{_WORDS})\b
      |\b(?P<ordinal>{_either(ORDINAL_WORDS)})\b)
    (?P<half>\ and\ (?:a|one)[ -]half\b)?
    (?:\s\((?:\d[\d,.]*|[½¼¾]|(?:\d\ )?\d/\d)\)(?(words)|(?(part)|(?!))))?
    (?:\s?(?P<scale>thousand|lakh|lac|million|crore|billion|bn|mn|cr)s?\b|(?P<short>k|m(?(before)|(?!)))\b)?
    (?:\s?(?P<after>[€£₹](?!\s?\d)|(?:(?-i:{_ISO})|dollars?|bucks|euros?|pounds|rupees?)\b(?!\ ?\d))|/-)?
    (?:(?:\ full|\ whole)?[\s-]?(?!year\ \d)(?P<unit>[%¢]|(?:{_UNIT})(?(rank)s|s?)\b|(?<=\d)p\b))?""",
    re.IGNORECASE | re.VERBOSE,
)

_ABOVE = r"over|above|more than|greater than|exceed(?:s|ed|ing)?|in excess of|higher than|after|beyond|>"
_BELOW = r"under|below|less than|fewer than|lower than|<"
_BEFORE = re.compile(
    rf"(?<![a-z])(?:(?P<most>up ?to(?: and including)?|at most|no[t]? (?:more than|exceeding|over)|<=|≤)"
    rf"|(?P<least>at least|no[t]? less than|>=|≥)|(?P<above>{_ABOVE})|(?P<below>{_BELOW}))\s*$",
    re.IGNORECASE,
)
_AFTER = re.compile(
    r"(?P<most>\s(?:or|and|[&+]) (?:less|fewer|under|below|lower|younger)(?![a-z]| than| \W?\d))"
    r"|(?P<least>\s?\+|\s(?:or|and|&) (?:more|over|above|greater|higher|longer|older|up|beyond|thereafter)(?![a-z])"
    r"|\s(?:and )?onwards?\b|\splus$)",
    re.IGNORECASE,
)
_TRAILING_UNIT = re.compile(rf"\s?({_either([unit for unit in UNITS if unit != 'p'])})s?(?![a-z])", re.IGNORECASE)
_THROUGH = re.compile(r"\s*(?:[-–—]|to|through|thru)\s*", re.IGNORECASE)
_BOTH_BOUNDS = re.compile(r",?\s*(?:but|and|to|[-–]|(?:≤|<=?) ?[a-z]{1,12})?\s*", re.IGNORECASE)
_LONGEST_BOUND = len("up to and including ")


def unit_named(word: str) -> str:
    """The unit that a word such as "hrs" names, or ""."""
    word = word.lower()
    return UNITS.get(word) or UNITS.get(word.removesuffix("s"), "")


def periods_in(text: str) -> list[str]:
    """Each "a month", "per calendar year", "/hr" and "weekly", in order."""
    said, periods = words(text.replace("/", " per ").lower().replace("bi-week", "biweek")), []
    for place, word in enumerate(said):
        before = said[max(0, place - 2) : place]
        unit = word if word in ("quarter", "fortnight") else unit_named(word)
        if word in PERIODS and "semi" not in before:
            periods.append(PERIODS[word])
        elif unit and before and (before[-1] in PER or (before[0] in PER and not word.endswith("s"))):
            periods.append("day" if unit == "night" else unit.split(" ")[-1])
    return periods


def find_numbers(text: str) -> Iterator[Found]:
    # The pattern is slow to try, and most sentences have no number.
    may_have = has_digit(text) or not _OPENERS.isdisjoint(_LETTERS.findall(text.lower()))
    for match in _NUMBER.finditer(text) if may_have else ():
        if not text[match.end() : match.end() + 1].isdigit() and len(match["digits"] or "") <= LONGEST_FIGURE:
            yield Found(_number(match), match.start(), match.end(), match[0])


def _number(match: re.Match[str]) -> Number:
    if digits := match["digits"]:
        amount = _decimal(digits) + _FRACTIONS.get((match["fraction"] or "").strip(), 0)
    elif match["part"]:
        amount = _FRACTIONS.get(match["part"], _FRACTIONS["½"])
    else:
        amount = Decimal(ORDINAL_WORDS[match["ordinal"].lower()] if match["ordinal"] else _in_words(match["words"]))
    if match["half"]:
        amount += _FRACTIONS["½"]
    currency = (match["before"] or match["after"] or "").rstrip(".")
    name = currency.lower()
    return Number(
        amount=-amount if match["minus"] or match["inner"] else amount,
        unit=unit_named(match["unit"] or ""),
        currency=CURRENCY_NAMES.get(name) or CURRENCY_NAMES.get(name.removesuffix("s"), currency.upper()),
        scale=SCALES.get((match["scale"] or match["short"] or "").lower(), 1),
        ordinal=bool(match["nth"] or match["ordinal"]),
    )


def _decimal(digits: str) -> Decimal:
    digits = re.sub(r"[^\d.,]", "", digits)
    if digits.count(".") > 1 or re.search(r"\..*,|,\d{1,2}$", digits):
        return Decimal(digits.replace(".", "").replace(",", "."))
    return Decimal(digits.replace(",", ""))


def _in_words(text: str) -> int:
    total = group = 0
    for word in _LETTERS.findall(text.lower()):
        if word == "thousand":
            total, group = total + group * 1000, 0
        elif word == "hundred":
            group *= 100
        else:
            group += NUMBER_WORDS.get(word, 0)
    return total + group


def join_intervals(text: str, values: Sequence[Found]) -> list[Found]:
    """Turn numbers with a bound, and pairs of numbers, into intervals."""
    joined: list[Found] = []
    for found in values:
        previous = joined[-1] if joined else None
        if previous and found.start < previous.end:
            continue
        found = _with_bound(text, found, previous.end if previous else 0)
        if previous and (pair := _pair(text, previous, found)):
            joined[-1] = pair
        else:
            joined.append(found)
    return joined


def _with_bound(text: str, found: Found, floor: int) -> Found:
    number, start, end = found.value, found.start, found.end
    if not isinstance(number, Number) or (number.ordinal and not number.unit):  # "Under the 6th schedule"
        return found
    if bound := _BEFORE.search(text, max(floor, start - _LONGEST_BOUND), start):
        start = bound.start()
    elif bound := _AFTER.match(text, end):
        end = bound.end()
        if not number.unit and (unit := _TRAILING_UNIT.match(text, end)):
            number, end = replace(number, unit=unit_named(unit[1])), unit.end()
    else:
        return found
    band = Interval(unit=number.unit, currency=number.currency)
    if bound.lastgroup in ("above", "least"):
        band = replace(band, low=number.total, low_open=bound.lastgroup == "above")
    else:
        band = replace(band, high=number.total, high_open=bound.lastgroup == "below")
    return Found(band, start, end, text[start:end])


def _pair(text: str, first: Found, second: Found) -> Found | None:
    one, two, between, start = first.value, second.value, text[first.end : second.start], first.start
    if not isinstance(one, Number | Interval) or not isinstance(two, Number | Interval):
        return None
    if isinstance(two, Interval):
        linked = _BOTH_BOUNDS.fullmatch(between) and two.low is None
    elif between.lower() == " and " and text[:start].lower().endswith("between "):
        linked, start = True, start - len("between ")
    else:
        linked = bool(_THROUGH.fullmatch(between))
    low = one.total if isinstance(one, Number) else one.low if one.high is None else None
    high = two.total if isinstance(two, Number) else two.high
    if low is not None and high is not None and (one.unit, two.unit) == ("month", "year"):
        high, two = high * 12, replace(two, unit="month")
    if not linked or low is None or high is None or (one.unit and two.unit and one.unit != two.unit) or low >= high:
        return None
    low_open, high_open = isinstance(one, Interval) and one.low_open, isinstance(two, Interval) and two.high_open
    low_open |= "<" in between and "=" not in between  # "2 < years < 4"
    band = Interval(low, high, low_open, high_open, two.unit or one.unit, one.currency or two.currency)
    return Found(band, start, second.end, text[start : second.end])
