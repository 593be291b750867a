"""Turn bytes and loose fields into checked narratives. No error quotes the input."""

from typing import Any, get_args

import msgspec
from msgspec import UNSET

from adestream.errors import BadNarrativeError
from adestream.records import MAX_TEXT_CHARACTERS, Narrative, Source

SOURCES: tuple[Source, ...] = get_args(Source)


def check(narrative: Narrative) -> Narrative:
    """Refuse a narrative that the pipeline cannot read whole."""
    if not isinstance(narrative.text, str):
        raise BadNarrativeError("invalid_field", f"the text must be a string, not {type(narrative.text).__name__}")
    if len(narrative.text) > MAX_TEXT_CHARACTERS:
        cause = f"the text has {len(narrative.text):,} characters; the limit is {MAX_TEXT_CHARACTERS:,}"
        raise BadNarrativeError("text_too_long", cause)
    if narrative.source not in SOURCES:
        raise BadNarrativeError("invalid_field", f"the source must be one of {', '.join(SOURCES)}")
    return narrative


class JsonDecoder:
    """Reads one JSON object as a narrative, under the given field names."""

    def __init__(self, source: Source = "report", text_field: str = "text", id_field: str = "id") -> None:
        fields = [("text", str), ("id", str | int | None, None), ("source", str | None, None), ("meta", Any, UNSET)]
        message = msgspec.defstruct("Message", fields, rename={"text": text_field, "id": id_field})  # type: ignore[arg-type]
        self._decode = msgspec.json.Decoder(message).decode
        self._source = source

    def __call__(self, data: bytes, fallback_id: str) -> Narrative:
        try:
            message: Any = self._decode(data)
        except msgspec.ValidationError as error:
            raise BadNarrativeError("invalid_field", str(error)) from None
        except msgspec.DecodeError as error:
            raise BadNarrativeError("invalid_json", str(error)) from None
        except RecursionError:
            raise BadNarrativeError("invalid_json", "the JSON is nested too deeply") from None
        except UnicodeDecodeError:
            raise BadNarrativeError("invalid_utf8", "the input is not UTF-8") from None
        narrative_id = fallback_id if message.id is None else str(message.id)
        return check(Narrative(message.text, narrative_id, message.source or self._source, message.meta))
