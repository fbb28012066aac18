"""How working days are counted."""

from pydantic import BaseModel, Field, field_validator

WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")


class CalendarOptions(BaseModel):
    weekend: str = Field("sat,sun", description="The days of the week that are not worked, separated by commas.")

    @field_validator("weekend")
    @classmethod
    def _names_weekdays(cls, weekend: str) -> str:
        days = [day.strip().lower()[:3] for day in weekend.split(",") if day.strip()]
        if not set(days) < set(WEEKDAYS):
            raise ValueError("name up to six days of the week, such as fri,sat")
        return ",".join(days)

    @property
    def weekend_days(self) -> frozenset[int]:
        """Monday is 0."""
        return frozenset(WEEKDAYS.index(day) for day in self.weekend.split(",") if day)
