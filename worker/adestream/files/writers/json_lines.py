"""One record a line, sent on batch by batch."""

from typing import BinaryIO

import msgspec

from adestream.files.writers import Results


def write(results: Results, file: BinaryIO) -> None:
    encoder = msgspec.json.Encoder()
    for _, records in results:
        file.write(encoder.encode_lines(records))
        file.flush()
