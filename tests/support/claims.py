"""A small fictional library as the units that a model is shown, and claims that cite them."""

from datetime import UTC, date, datetime
from functools import cache

from ingestion.options import ReadingOptions
from ingestion.reading import read_document
from rag.answers import Question
from rag.evidence import Evidence
from rag.library.view import Content, Version
from rag.question.ask import Ask
from rag.text.sentences import sentences
from rag.verification.verifier import Claim

TODAY = date(2026, 3, 2)
FILES = {
    "handbook.md": """# Orchard Cider Handbook

## Boots

Pickers receive a boot allowance of $85 a year. Gloves are not reimbursed.

## Study leave

Staff receive 6 days of paid study leave for a final exam, and 2 days for any other test. Ask at least 3 weeks ahead.

## Holiday

Full-time staff earn 20 days of holiday a year. Part-time staff earn it in proportion to a 40-hour week.
Sick days after the tenth are on half pay.

## Rest breaks

You may bank up to 9 hours of rest. The canteen opens at 7:30 am.

## Travel

The meal limit was $40. It is now $50. Mileage is paid at 62.5 cents a mile. A move is paid up to $1,250.50.

## Harvest supper

The harvest supper is on 17 October 2026. Book at the supper page (https://orchard.example/Supper).
Blossom Day is the second Monday in May.

## Help

For a broken ladder, call Wim Tasker on 020 7946 0011. For a wasp sting, call the nurse on 020 7946 0022.

## Lockers

Lockers are cleaned by the night crew. Buy two padlocks.

## Referrals

A referral earns two payments: $60 after 4 months, and $70 after 9 months.
A loan is limited to $300 for a bicycle and $800 for a van. Claim in the first fortnight, or wait 1 year.

## Kit

The mill does not pay for:

- sun cream
- aprons over $15
""",
    "pay.md": """# Orchard Cider Pay

## Band K-01 annual pay in dollars

| Effective date | Step 1 | Step 2 | Step 3 |
|---|---|---|---|
| 1 May 2024 | 30,100 | 31,200 | 32,300 |
| 1 May 2025 | 33,400 | 34,500 | 35,600 |

## Band K-02 annual pay in dollars

| Effective date | Step 1 | Step 2 | Step 3 |
|---|---|---|---|
| 1 May 2024 | 40,150 | 41,250 | 42,350 |
| 1 May 2025 | 43,450 | 44,550 | 45,650 |

## Loyalty bonus

| Years of service | Bonus |
|---|---|
| Over 2 | $110 |
| Over 5 | $220 |
| Over 10 | $330 |
""",
    "closures.md": """# Closures 2026-2027

| Closure | Date |
|---|---|
| Wassail Day | 8 January 2027 |
| Day after Wassail | 9 January 2027 |

| Press run | Opens | Closes |
|---|---|---|
| Autumn | 1 September 2026 | 20 November 2026 |
""",
    "trips.html": """<h1>Trip limits</h1><table>
<tr><th rowspan="2">Town</th><th colspan="2">Hotel</th><th colspan="2">Meals</th></tr>
<tr><th>Summer</th><th>Winter</th><th>Summer</th><th>Winter</th></tr>
<tr><td>Appleby</td><td>$140</td><td>$90</td><td>$41</td><td>$36</td></tr>
<tr><td>Perryford</td><td>$170</td><td>$95</td><td>$47</td><td>$38</td></tr></table>""",
    "people.csv": """Name,Job,Phone,Fax,Email
Edda Flint,Cellar Master,020 7946 0101,020 7946 0901,edda@orchard.example
Bram Soto,Beekeeper,020 7946 0102,,bram@orchard.example
Lior Nakai,Cooper,,,lior@orchard.example
""",
}


def units_of(name, text):
    document = read_document(text.encode(), name, ReadingOptions())
    version = Version(f"{name}:{hash(text)}", name, name, document.title, datetime(2026, 1, 1, tzinfo=UTC))
    content = Content(version, document, [])
    for number, block in enumerate(document.blocks):
        if block.table:
            yield from (Evidence.of_row(content, number, row) for row in block.table.data_rows())
        elif block.type != "heading":
            yield from (Evidence(content, number, sentence) for sentence in sentences(block.text))


@cache
def seen():
    return tuple(unit for name, text in FILES.items() for unit in units_of(name, text))


def claim(cites, text, *calculations):
    """`cites` is some words of each cited unit, with " & " between them."""
    units = [next(unit for unit in seen() if words in unit.text) for words in cites.split(" & ") if words]
    return Claim(text, tuple(units), calculations)


def asked(text, **more):
    return Ask(Question(text=text, today=TODAY, **more), text)
