"""A small fictional library, behind the real index and encoders."""

from datetime import date

import pytest_asyncio

from bot.settings import Settings
from bot.wiring import open_services
from rag.answers import Question
from rag.cache import MemoryCache
from rag.engine import Engine
from rag.library.records import MEMBER, Upload
from rag.retrieval.options import RetrievalOptions
from rag.tables.answerer import TableAnswerer

TODAY = date(2026, 3, 2)
DOCUMENTS = {
    "quillon-handbook.md": """# Quillon Handbook

Effective 1 January 2026

## Probation

Probation lasts four months. It may be extended by up to five weeks.

## Resigning

Staff must give seven weeks' notice of resignation. However, apprentices give one week.

## Bereavement leave

Paid leave is granted as follows:

- on the death of a spouse, nine days
- on the death of a grandparent, two days

## Returning equipment

On leaving, return these items to reception:

- the laptop
- the door fob
- the locker key

## Not reimbursed

- Spa treatments
- Seat upgrades

## Home working

Quillon pays a desk allowance of $310 once. The Flexible Hours Scheme (FHS) opens after eleven months of service.

## Wellbeing

Quillon runs a counselling helpline for all staff. This is free, on 0113 496 0171.
""",
    "marrowby-terms.md": """# Marrowby Terms

Effective 1 July 2025

## Resigning

Staff must give three weeks' notice of resignation.

## Study leave

| Years served | Study leave (days a year) |
|---|---|
| Under 4 | 6 |
| 4 or more | 13 |

Book it 20 days ahead.

## Meals

Dinner on a work trip is reimbursed up to $42.
""",
    "depots.txt": """Leeds depot
Manager: Ida Fenwick
Tel: 0113 496 0100
Fax: 0113 496 0101

Truro depot
Manager: Col Penhale
Tel: 01632 960 222
truro@depots.example.org
""",
}


class Desk:
    def __init__(self, services, view):
        self.services, self.view = services, view

    def engine(self, writer=None, cross_encoder=None, **options):
        tables, encoder = TableAnswerer(self.services.settings), cross_encoder or self.services.cross_encoder
        return Engine(RetrievalOptions(**options), tables, encoder, MemoryCache(), writer)

    async def ask(self, text, engine=None, today=TODAY, **how):
        return await (engine or self.services.engine).answer(Question(text=text, today=today), self.view, **how)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def desk(tmp_path_factory, embedder, cross_encoder):
    settings = Settings(data_dir=tmp_path_factory.mktemp("answers"), _env_file=None)
    async with open_services(settings, embedder, cross_encoder) as services:
        for name, text in DOCUMENTS.items():
            await services.pipeline.ingest(Upload(name, text.encode(), place="slack:HR", uploader="ann"))
        yield Desk(services, await services.library.view(MEMBER, TODAY))
