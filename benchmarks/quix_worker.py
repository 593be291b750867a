"""The streaming peer: Quix Streams running spaCy on each message. peers.py starts it."""

import sys
from typing import Any

import spacy
from quixstreams import Application


def main(address: str, group: str, input_topic: str, output_topic: str, model: str) -> None:
    nlp = spacy.load(model)

    def record(narrative: dict[str, Any]) -> dict[str, Any]:
        entities = [
            {"type": entity.label_, "text": entity.text, "spans": [[entity.start_char, entity.end_char]]}
            for entity in nlp(narrative["text"]).ents
        ]
        return {"id": narrative["id"], "entities": entities}

    app = Application(
        address, consumer_group=group, auto_offset_reset="earliest", commit_interval=1.0, loglevel="ERROR"
    )
    app.dataframe(app.topic(input_topic)).apply(record).to_topic(app.topic(output_topic))
    app.run()


if __name__ == "__main__":
    main(*sys.argv[1:])
