"""Every setting that shapes an answer."""

from rag.calendars.options import CalendarOptions
from rag.models.options import ModelOptions
from rag.retrieval.options import RetrievalOptions


class AnswerOptions(RetrievalOptions, CalendarOptions, ModelOptions):
    pass
