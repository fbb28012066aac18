"""Every setting that shapes an answer."""

from rag.calendars.options import CalendarOptions
from rag.encoders.options import EncoderOptions
from rag.models.options import ModelOptions
from rag.retrieval.options import RetrievalOptions


class AnswerOptions(RetrievalOptions, CalendarOptions, ModelOptions, EncoderOptions):
    pass
