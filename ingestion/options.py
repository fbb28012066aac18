"""Limits on what is read."""

from pydantic import BaseModel, Field

MEGABYTE = 1024 * 1024


class ReadingOptions(BaseModel):
    max_bytes: int = Field(100 * MEGABYTE, gt=0, description="The largest file that is read, in bytes.")
    max_pages: int = Field(3000, gt=0, description="The most pages or slides in one file.")
    max_cells: int = Field(10_000_000, gt=0, description="The most table cells in one file.")
    max_unpacked_bytes: int = Field(
        1024 * MEGABYTE, gt=0, description="The most that a zip or an office file may unpack to, in bytes."
    )
    max_reading_seconds: float = Field(3600, gt=0, description="How long the reading of one file may take.")
    max_reading_memory: int = Field(
        3072 * MEGABYTE, gt=0, description="How much memory the reading of one file may take, in bytes."
    )
