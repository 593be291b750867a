"""Headings that are found without an option. Letter case, spaces and punctuation do not count."""

TEXT_HEADINGS = (
    "text",
    "narrative",
    "symptom text",
    "case narrative",
    "narrative text",
    "report text",
    "event description",
    "narrative include clinical",
)
# Where a table has several, the first in this order wins.
ID_HEADINGS = (
    "id",
    "vaers id",
    "safety report id",
    "primary id",
    "report id",
    "case id",
    "case number",
    "case no",
    "report number",
)
