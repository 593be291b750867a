"""Turn bytes and loose fields into checked narratives. No error quotes the input."""

from typing import Any, get_args

import msgspec
from msgspec import UNSET

from adestream.errors import AdestreamError, BadNarrativeError
from adestream.records import MAX_TEXT_CHARACTERS, Narrative, Source

SOURCES: tuple[Source, ...] = get_args(Source)
MAX_META_DEPTH = 100


def check(narrative: Narrative) -> Narrative:
    """Refuse a narrative that the pipeline cannot read whole."""
    if not isinstance(narrative.text, str):
        raise BadNarrativeError("invalid_field", f"the text must be a string, not {type(narrative.text).__name__}")
    if len(narrative.text) > MAX_TEXT_CHARACTERS:
        cause = f"the text has {len(narrative.text):,} characters; the limit is {MAX_TEXT_CHARACTERS:,}"
        raise BadNarrativeError("text_too_long", cause)
    if narrative.source not in SOURCES:
        raise BadNarrativeError("invalid_field", f"the source must be one of {', '.join(SOURCES)}")
    if not isinstance(narrative.id, str | None):
        raise BadNarrativeError("invalid_field", f"the id must be a string, not {type(narrative.id).__name__}")
    try:
        narrative.text.encode()
        (narrative.id or "").encode()
    except UnicodeEncodeError:
        raise BadNarrativeError("invalid_utf8", "the input is not valid Unicode") from None
    return narrative


def _check_depth(meta: Any) -> None:
    """What decodes just under Python's recursion limit may fail to encode, and take its whole batch with it."""
    level = [meta]
    for _ in range(MAX_META_DEPTH + 1):
        containers = [value for value in level if isinstance(value, dict | list)]
        if not containers:
            return
        level = [child for value in containers for child in (value.values() if isinstance(value, dict) else value)]
    raise BadNarrativeError("invalid_json", f"meta is nested more than {MAX_META_DEPTH} levels deep")


class JsonDecoder:
    """Reads one JSON object as a narrative, under the given field names."""

    def __init__(self, source: Source = "report", text_field: str = "text", id_field: str = "id") -> None:
        if len({text_field, id_field, "source", "meta"}) < 4:
            raise AdestreamError("--text-field and --id-field must differ from each other, and from source and meta")
        fields = [("text", str), ("id", str | int | None, None), ("source", str | None, None), ("meta", Any, UNSET)]
        self.message_type = msgspec.defstruct("Narrative", fields, rename={"text": text_field, "id": id_field})  # type: ignore[arg-type]
        self._decode = msgspec.json.Decoder(self.message_type).decode
        self._source = source

    def __call__(self, data: bytes | str, fallback_id: str) -> Narrative:
        try:
            message: Any = self._decode(data)
        except msgspec.ValidationError as error:
            raise BadNarrativeError("invalid_field", str(error)) from None
        except msgspec.DecodeError as error:
            raise BadNarrativeError("invalid_json", str(error)) from None
        except RecursionError:
            raise BadNarrativeError("invalid_json", "the JSON is nested too deeply") from None
        except UnicodeError:
            raise BadNarrativeError("invalid_utf8", "the input is not UTF-8") from None
        if message.meta is not UNSET:
            _check_depth(message.meta)
        narrative_id = fallback_id if message.id in (None, "") else str(message.id)
        return check(Narrative(message.text, narrative_id, message.source or self._source, message.meta))
