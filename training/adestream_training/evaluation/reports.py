"""Scores on spontaneous reports."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from adestream.records import Case, Flag, Record
from adestream_training.corpora import vaers_cases, vaers_reports
from adestream_training.corpora.documents import Split
from adestream_training.corpora.labelling import overlap
from adestream_training.evaluation import vaers_gold
from adestream_training.evaluation.counts import ByType, Counts, Scores, Spans, coverage, flag, mean, share, strict
from adestream_training.evaluation.records import Extracts, coded_terms, extract, spans_of

RECENT_YEAR = 2021
AGE_TOLERANCE_YEARS = 1
NOTHING_SAID = Case(Flag(False, 0.0), [], None, None, None)


def score_spans(extractor: Extracts, data: Path, split: Split) -> Scores:
    reports = vaers_reports.read(data, split)
    records = extract(extractor, (report.text for report in reports), "report")
    in_capitals = extract(extractor, (_capitals(report.text) for report in reports), "report")
    types = ByType()
    events = capital_events = drugs = present = Counts()
    kept_out: list[bool] = []
    for report, record, capital_record in zip(reports, records, in_capitals, strict=True):
        gold: dict[vaers_gold.Meaning, set[Spans]] = defaultdict(set)
        for annotation in report.annotations:
            gold[vaers_gold.meaning(annotation)].add((annotation.span,))
        happened, unscored = gold["happened"], gold["denied_or_past"] | gold["unclear"]
        found_events, found_drugs, counted = (
            spans_of(record, "adverse_event"),
            spans_of(record, "drug"),
            _counted(record),
        )

        events += coverage(found_events, happened, unscored)
        capital_events += coverage(spans_of(capital_record, "adverse_event"), happened, unscored)
        drugs += coverage(found_drugs, gold["drug"], gold["unclear_drug"])
        present += coverage(counted, happened, gold["unclear"])
        kept_out += (not _touches(spans, counted) for spans in gold["denied_or_past"] if not _touches(spans, happened))
        types.add("adverse_event", _scored(found_events, happened, unscored), happened)
        types.add("drug", _scored(found_drugs, gold["drug"], gold["unclear_drug"]), gold["drug"])
    return {
        "event_lenient_f1": events.f1,
        "event_lenient_f1_upper_case": capital_events.f1,
        "drug_lenient_f1": drugs.f1,
        "present_lenient_f1": present.f1,
        "denied_or_past_kept_out": mean(kept_out),
        **types.scores(),
    }


def score_cases(extractor: Extracts, data: Path, split: Split) -> Scores:
    """The recent reports are scored again alone: they are the closest to what users send."""
    cases = vaers_cases.read(data, split)
    pairs = list(zip(cases, extract(extractor, (case.text for case in cases), "report"), strict=True))
    scores = _case_scores(pairs)
    if recent := [(case, record) for case, record in pairs if case.year == RECENT_YEAR]:
        scores |= {f"{metric}_{RECENT_YEAR}": value for metric, value in _case_scores(recent).items()}
    return scores


def _case_scores(pairs: list[tuple[vaers_cases.VaersCase, Record]]) -> Scores:
    terms = serious = deaths = Counts()
    ages, sexes = [], []
    for gold, record in pairs:
        case = record.case or NOTHING_SAID
        terms += strict(vaers_gold.comparable(coded_terms(record)), vaers_gold.comparable(gold.terms))
        deaths += flag("death" in case.criteria, gold.died)
        if vaers_gold.seriousness_is_known(gold):
            serious += flag(case.serious.present, gold.serious)
        if case.age_years is not None and gold.age_years is not None:
            ages.append(abs(case.age_years - gold.age_years) <= AGE_TOLERANCE_YEARS)
        if case.sex and gold.sex:
            sexes.append(case.sex == gold.sex)
    return {
        "ade_recall_on_serious": mean([record.ade.present for gold, record in pairs if gold.serious]),
        "term_f1": terms.f1,
        "serious_f1": serious.f1,
        "serious_recall": serious.recall,
        "death_f1": deaths.f1,
        "age_right_when_given": mean(ages),
        "age_given": share(len(ages), len(pairs)),
        "sex_right_when_given": mean(sexes),
        "sex_given": share(len(sexes), len(pairs)),
    }


def _capitals(text: str) -> str:
    """Offsets must hold, so a letter whose capital is two letters stays as it is."""
    return "".join(letter if len(letter.upper()) > 1 else letter.upper() for letter in text)


def _counted(record: Record) -> list[Spans]:
    events = (entity for entity in record.entities if entity.type == "adverse_event")
    return [event.spans for event in events if (event.assertion or "present") in ("present", "possible")]


def _touches(spans: Spans, others: Iterable[Spans]) -> bool:
    return any(overlap(spans, other) for other in others)


def _scored(predicted: list[Spans], gold: set[Spans], unscored: set[Spans]) -> list[Spans]:
    return [spans for spans in predicted if _touches(spans, gold) or not _touches(spans, unscored)]
