"""Write the PDFs in examples/. Needs reportlab, from the `test` extra."""

from datetime import date
from pathlib import Path

from reportlab.lib import colors
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Flowable, Paragraph, SimpleDocTemplate, Spacer, Table

EXAMPLES = Path(__file__).parent.parent / "examples"
STYLES = getSampleStyleSheet()
RULED = [
    ("GRID", (0, 0), (-1, -1), 0.5, colors.grey),
    ("BACKGROUND", (0, 0), (-1, 0), colors.whitesmoke),
    ("FONTNAME", (0, 0), (-1, 0), "Helvetica-Bold"),
]
MANDATORY = [
    ("New Year's Day", 1, 1),
    ("Martin Luther King Jr. Day", 1, 19),
    ("Memorial Day", 5, 25),
    ("Juneteenth", 6, 19),
    ("Independence Day", 7, 4),
    ("Labor Day", 9, 7),
    ("Thanksgiving Day", 11, 26),
    ("Day after Thanksgiving", 11, 27),
    ("Christmas Eve", 12, 24),
    ("Christmas Day", 12, 25),
]
OPTIONAL = [
    ("Founders' Day", 1, 30),
    ("Nowruz", 3, 20),
    ("Good Friday", 4, 3),
    ("Yom Kippur", 9, 21),
    ("Veterans Day", 11, 11),
    ("New Year's Eve", 12, 31),
]
PAY = {
    "Grade L-01: Associate": ([52_000, 53_800, 55_700, 57_650, 59_700], [53_560, 55_410, 57_370, 59_380, 61_490]),
    "Grade L-02: Specialist": ([64_500, 66_750, 69_100, 71_500, 74_000], [66_440, 68_750, 71_170, 73_650, 76_220]),
    "Grade L-03: Lead": ([81_000, 83_850, 86_800, 89_800, 92_950], [83_430, 86_370, 89_400, 92_490, 95_740]),
}


def heading(words: str) -> Flowable:
    return Paragraph(words, STYLES["Heading2"])


def text(words: str) -> Flowable:
    return Paragraph(words, STYLES["BodyText"])


def table(rows: list[list[str]]) -> Flowable:
    return Table(rows, style=RULED, hAlign="LEFT", spaceBefore=8, spaceAfter=8)


def write(name: str, title: str, *parts: Flowable) -> None:
    document = SimpleDocTemplate(str(EXAMPLES / name), pagesize=A4, title=title, invariant=True)
    document.build([Paragraph(title, STYLES["Title"]), Spacer(1, 6), *parts])


def holidays(days: list[tuple[str, int, int]]) -> Flowable:
    dated = [(name, date(2026, month, day)) for name, month, day in days]
    return table([["Holiday", "Date", "Day"], *([name, f"{day.day} {day:%B %Y}", f"{day:%A}"] for name, day in dated)])


def pay_scale(earlier: list[int], later: list[int]) -> Flowable:
    return table(
        [
            ["Effective date", *(f"Step {step}" for step in range(1, 6))],
            ["1 January 2025", *(f"${pay:,}" for pay in earlier)],
            ["1 January 2026", *(f"${pay:,}" for pay in later)],
        ]
    )


def main() -> None:
    write(
        "holiday-calendar-2026.pdf",
        "Larkspur Instruments Holiday Calendar 2026",
        heading("Mandatory holidays"),
        text("All offices are closed on these days. A holiday that falls on a weekend is not moved."),
        holidays(MANDATORY),
        heading("Optional holidays"),
        text("Each employee may take any two optional holidays a year, with one week's notice."),
        holidays(OPTIONAL),
    )
    write(
        "hybrid-work-policy.pdf",
        "Larkspur Instruments Hybrid Work Policy",
        text("Last updated: 1 September 2025"),
        heading("1. Days in the office"),
        text("How often you come in depends on your role."),
        table(
            [
                ["Role", "Office days a week", "Anchor day"],
                ["Engineering", "2", "Tuesday"],
                ["Sales", "3", "Monday"],
                ["Customer Support", "1", "Thursday"],
                ["Laboratory", "5", "Every day"],
            ]
        ),
        heading("2. Working from elsewhere"),
        text(
            "You may work from home (WFH) or from another country for up to 20 consecutive working days a year, "
            "provided that your manager agrees in writing two weeks ahead."
        ),
        heading("3. Home office equipment"),
        text("Hybrid employees may claim a one-time home office allowance of $400 after passing probation."),
    )
    write(
        "pay-scale.pdf",
        "Larkspur Instruments Pay Scale",
        text("Annual salaries in US dollars. Employees move up one step on each anniversary of their start date."),
        *(part for grade, rates in PAY.items() for part in (heading(grade), pay_scale(*rates))),
    )


if __name__ == "__main__":
    main()
