"""ICH E2B safety reports in XML, R2 and R3: one narrative a case, under its safety report id."""

from collections.abc import Iterator
from io import BufferedReader
from typing import IO, Any
from xml.etree.ElementTree import Element, ParseError
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from adestream.files.readers.base import ENCODING_ADVICE, Item, ReadOptions, UnreadableFileError
from adestream.records import Narrative

R2_CASE, R3_CASE = "safetyreport", "investigationEvent"
R2_NARRATIVE, R3_NARRATIVE = ".//{*}narrativeincludeclinical", "{*}text"  # B.5.1 and H.1
R3_REPORT_ID = "{*}id[@root='2.16.840.1.113883.3.989.2.1.3.1']"  # C.1.1


def read(file: BufferedReader, name: str, options: ReadOptions) -> Iterator[Item]:
    number = 0
    try:
        for number, case in enumerate(_cases(options.as_text(file) if options.encoding else file), 1):
            case_id, text = _fields(case)
            yield options.checked(
                f"{name}, case {number}", Narrative(text, case_id or f"{name}:{number}", options.source)
            )
    except ParseError as error:
        cause = f"bad XML: {ErrorString(error.code)}"
        advice = f"; if an accent or symbol stands there, {ENCODING_ADVICE}" if "invalid token" in cause else ""
        line, column = error.position
        raise UnreadableFileError(f"{name}, line {line}, column {column + 1}", cause + advice) from None
    except DefusedXmlException:
        raise UnreadableFileError(name, "the XML declares entities, which are never expanded") from None
    except (LookupError, ValueError):
        raise UnreadableFileError(name, f"the XML cannot be decoded; {ENCODING_ADVICE}") from None
    if not number:
        raise UnreadableFileError(name, f"no E2B case: the XML has no {R2_CASE} (R2) or {R3_CASE} (R3) element")


def _cases(file: IO[Any]) -> Iterator[Element]:
    """Each outermost case element. All that is finished is dropped, so memory holds one case."""
    ancestors: list[Element] = []
    case = None
    for event, element in iterparse(file, ("start", "end")):
        if event == "start":
            ancestors.append(element)
            if case is None and _local_name(element) in (R2_CASE, R3_CASE):
                case = element
            continue
        ancestors.pop()
        if case is not None and element is case:
            yield case
            case = None
        if case is None and ancestors:
            ancestors[-1].remove(element)


def _fields(case: Element) -> tuple[str, str]:
    if _local_name(case) == R2_CASE:
        case_id, path = case.findtext("{*}safetyreportid", ""), R2_NARRATIVE
    else:
        identifier = case.find(R3_REPORT_ID)
        case_id, path = "" if identifier is None else identifier.get("extension", ""), R3_NARRATIVE
    return case_id.strip(), "\n".join("".join(part.itertext()) for part in case.iterfind(path))


def _local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]
