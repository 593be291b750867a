"""JSON Schemas of the narrative and the record, from their types.

`python -m adestream.files.schema docs/schema` rewrites the published copies.
"""

import json
import sys
from pathlib import Path
from typing import Any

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
    by_name = {"narrative": narrative, "record": msgspec.json.schema(Record)}
    return {f"{name}.schema.json": {"$schema": DIALECT, **schema} for name, schema in by_name.items()}


if __name__ == "__main__":
    for file_name, schema in schemas().items():
        Path(sys.argv[1], file_name).write_text(json.dumps(schema, indent=2) + "\n", "utf-8")
