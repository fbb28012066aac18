"""The one value parser, for cells, questions and replies."""
# ruff: noqa: F401
# mypy: implicit-reexport

from rag.text.values.dates import MONTHS, WEEKDAYS, infer_day_first, weekday_named
from rag.text.values.numbers import CURRENCY_NAMES, PER, PERIODS, periods_in, unit_named
from rag.text.values.parsing import as_number, find_values, infer_decimal_comma, parse_value
from rag.text.values.types import Blank, Code, Contact, DateSpan, Found, Interval, Number, Text, Unreadable, Value
