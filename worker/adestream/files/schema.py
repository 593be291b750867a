"""JSON Schemas of the narrative and the record, from their types.

`python -m adestream.files.schema docs/schema` rewrites the published copies.
"""

import json
import sys
from pathlib import Path
from typing import Any, get_args

import msgspec

from adestream.narratives import SOURCES, JsonDecoder
from adestream.records import MAX_TEXT_CHARACTERS, Narrative, Record

DIALECT = "https://json-schema.org/draft/2020-12/schema"


def schemas() -> dict[str, dict[str, Any]]:
    """By file name. The narrative's is made from the type that messages are decoded into, which takes numeric ids."""
    narrative = msgspec.json.schema(JsonDecoder().message_type)
    definition = narrative["$defs"]["Narrative"]
    definition["description"] = Narrative.__doc__
    # The decoder leaves these two to `check`, whose errors never quote the input.
    definition["properties"]["text"]["maxLength"] = MAX_TEXT_CHARACTERS
    definition["properties"]["source"] = {"enum": [*SOURCES, None], "default": None}
    by_name = {"narrative": narrative, "record": _record_schema()}
    return {f"{name}.schema.json": {"$schema": DIALECT, **schema} for name, schema in by_name.items()}


def _record_schema() -> dict[str, Any]:
    """msgspec calls every field without a default required, even one that may be `UNSET` and so left out."""
    schema = msgspec.json.schema(Record)
    fields = msgspec.structs.fields(Record)
    required = [field.name for field in fields if field.required and msgspec.UnsetType not in get_args(field.type)]
    schema["$defs"]["Record"]["required"] = required
    return schema


if __name__ == "__main__":
    for file_name, schema in schemas().items():
        Path(sys.argv[1], file_name).write_text(json.dumps(schema, indent=2) + "\n", "utf-8")
