"""Made-up narratives for the demo, of every source. None tells of a real patient."""

from adestream.records import Narrative

SAMPLES = (
    Narrative(
        "A 74-year-old man started amiodarone 200 mg twice daily for atrial fibrillation. Five weeks later he "
        "developed a dry cough and severe shortness of breath, and was admitted to hospital. He had no chest pain. "
        "Amiodarone was stopped, he was treated with prednisolone, and he recovered.",
        id="report-1",
        source="report",
    ),
    Narrative(
        "A 6-year-old girl received the influenza vaccine in the left arm. That evening she had injection site "
        "redness, a mild fever and vomiting. Her mother denies any rash. She has a history of asthma.",
        id="report-2",
        source="report",
    ),
    Narrative(
        "We describe a 52-year-old woman with rheumatoid arthritis in whom pancytopenia and oral ulcers developed "
        "during treatment with low-dose methotrexate. Her blood counts returned to normal after the drug was "
        "withdrawn.",
        id="abstract-1",
        source="literature",
    ),
    Narrative(
        "The most common adverse reactions were nausea, dizziness, dry mouth and insomnia. This medicine may cause "
        "severe hepatotoxicity. No cases of pancreatitis were seen in clinical trials.",
        id="label-1",
        source="label",
    ),
    Narrative(
        "Been on sertraline 50 mg for three weeks now. It does help my anxiety, but I get awful headaches every "
        "morning and I can't sleep. No weight gain so far.",
        id="post-1",
        source="review",
    ),
)
