"""A `.json` file: an array of narratives, objects one after another, or JSON Lines under that suffix."""

import re
from collections.abc import Iterator
from functools import partial
from io import BufferedReader
from itertools import chain, islice

from adestream.errors import BadNarrativeError
from adestream.files.readers.base import MAX_ENTRY_CHARACTERS, Item, ReadOptions, UnreadableFileError, lines_of
from adestream.files.readers.json_lines import READ_BYTES, read_lines
from adestream.narratives import JsonDecoder

# A whole string, else one mark. A lone quote is a string whose end has not been read yet.
TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[][{},"]', re.DOTALL)
OBJECT_LINE = re.compile(r"\s*\{.*\}\s*")


def read(file: BufferedReader, name: str, options: ReadOptions) -> Iterator[Item]:
    with options.as_text(file) as text:
        first = text.readline(READ_BYTES)
        if "\0" in first:
            raise UnreadableFileError(name, options.undecodable)
        if first.endswith("\n") and OBJECT_LINE.fullmatch(first):
            yield from read_lines([chain([first], lines_of(text, name))], name, options)
            return
        decode = JsonDecoder(options.source, options.text_field or "text", options.id_field or "id")
        pieces = chain([first], iter(partial(text.read, READ_BYTES), ""))
        for number, (line, entry) in enumerate(_entries(pieces, name), 1):
            try:
                yield decode(entry, f"{name}:{number}")
            except BadNarrativeError as error:
                yield options.rejection(f"{name}, item {number} (line {line})", error)


def _entries(pieces: Iterator[str], name: str) -> Iterator[tuple[int, str]]:
    """Each entry's text and first line. Only brackets are followed here, so one bad entry spares the next."""
    buffer, line, scanned, depth, in_array = "", 1, 0, 0, False
    for piece in pieces:
        # A long string is scanned from its start each time, so read as much again as is held.
        buffer += piece + "".join(islice(pieces, len(buffer) // READ_BYTES))
        start, resume = 0, len(buffer)
        for token in TOKEN.finditer(buffer, scanned):
            mark = token[0]
            if mark == '"':
                resume = token.start()
                break
            depth += (mark in ("[", "{")) - (mark in ("]", "}"))
            if depth < 0:
                raise UnreadableFileError(f"{name}, from line {line}", "a bracket is closed that was never opened")
            opens_array = mark == "[" and depth == 1
            if opens_array or depth == 0 or (in_array and mark == "," and depth == 1):
                entry = buffer[start : token.start() if opens_array or in_array or mark == "," else token.end()]
                if body := entry.lstrip():
                    yield line + entry.count("\n", 0, len(entry) - len(body)), body
                line, start, in_array = line + entry.count("\n"), token.end(), depth == 1
        buffer, scanned = buffer[start:], resume - start
        if len(buffer) > MAX_ENTRY_CHARACTERS:
            raise UnreadableFileError(
                f"{name}, from line {line}", f"an entry has over {MAX_ENTRY_CHARACTERS:,} characters"
            )
    if depth or buffer.strip():
        cause = "the JSON ends unfinished: the file is cut short, or a quote or bracket is not closed"
        raise UnreadableFileError(f"{name}, from line {line}", cause)
