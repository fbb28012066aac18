"""A small fictional library, and a model's claims about it."""

from datetime import UTC, date, datetime
from functools import cache

from ingestion.chunking import chunk_document
from ingestion.options import ReadingOptions
from ingestion.reading import read_document
from rag.answers import Passage, Question
from rag.library.view import Content, Version

TODAY = date(2026, 3, 2)
FILES = {
    "handbook.md": """# Orchard Cider Handbook

## Boots

Pickers receive a boot allowance of $85 a year. Gloves are not reimbursed.

## Study leave

Staff receive 6 days of paid study leave for a final exam, and 2 days for any other test. Ask at least 3 weeks ahead.

## Rest breaks

You may bank up to 9 hours of rest. The canteen opens at 7:30 am.

## Harvest supper

The harvest supper is on 17 October 2026. Book at https://orchard.example/supper.

## Help

For a broken ladder, call Wim Tasker on 020 7946 0011. For a wasp sting, call the nurse on 020 7946 0022.

## Lockers

Lockers are cleaned by the night crew.

## Closures

The mill is shut on:

- 1 January - New Year
- 6 January - Wassail (moved to 7 January in snow)

## Kit

When you leave, return:

- your ladder key
- your apron
""",
    "pay.md": """# Orchard Cider Pay

## Band K-01 annual pay in dollars

| Effective date | Step 1 | Step 2 | Step 3 |
|---|---|---|---|
| 1 May 2024 | 30,100 | 31,200 | 32,300 |
| 1 May 2025 | 33,400 | 34,500 | 35,600 |
| 1 May 2026 | 36,700 | 37,800 | 38,900 |

## Band K-02 annual pay in dollars

| Effective date | Step 1 | Step 2 | Step 3 |
|---|---|---|---|
| 1 May 2024 | 40,150 | 41,250 | 42,350 |
| 1 May 2025 | 43,450 | 44,550 | 45,650 |
| 1 May 2026 | 46,750 | 47,850 | 48,950 |

## Loyalty bonus

| Years of service | Bonus |
|---|---|
| Over 2 | $110 |
| Over 5 | $220 |
| Over 10 | $330 |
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


@cache
def content(name):
    document = read_document(FILES[name].encode(), name, ReadingOptions())
    version = Version(name, name, name, document.title, datetime(2026, 1, 1, tzinfo=UTC))
    return Content(version, document, chunk_document(document))


def passages():
    return [
        Passage(version_id=name, document=name, chunk=chunk, text=chunk.text)
        for name in FILES
        for chunk in content(name).chunks
    ]


def number_of(text):
    return next(number for number, passage in enumerate(passages(), 1) if text in passage.text)


def claim(quote, statement, **more):
    return {"passage": number_of(quote), "quote": quote, "statement": statement, **more}


def asked(text):
    return Question(text=text, today=TODAY)
