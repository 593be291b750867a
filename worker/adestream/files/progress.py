"""What a run says on standard error: each input that was left out, and how far a long run has come."""

import sys
import time
from collections.abc import Iterator

from adestream.errors import AdestreamError
from adestream.files.batches import batches
from adestream.files.inputs import Inputs
from adestream.files.printable import printable
from adestream.files.readers.base import Rejection, Remark
from adestream.records import Narrative

SECONDS_BETWEEN_REDRAWS = 0.5
SECONDS_BETWEEN_LOG_LINES = 10.0
ERASE_LINE = "\r\x1b[K"


class Progress:
    """Redraws one line on a terminal, and adds a line now and then to a log. A short run shows nothing."""

    def __init__(self, inputs: Inputs, *, quiet: bool = False) -> None:
        self.narratives = 0
        self.rejections = 0
        self._inputs = inputs
        self._quiet = quiet
        self._on_terminal = sys.stderr.isatty()
        self._interval = SECONDS_BETWEEN_REDRAWS if self._on_terminal else SECONDS_BETWEEN_LOG_LINES
        self._started = self._shown = time.monotonic()
        self._line_is_open = False

    def batches(self) -> Iterator[list[Narrative]]:
        """Raises where there were inputs and none could be read: that is a failed run, not an empty result."""
        try:
            for batch in batches(self._inputs, self.reject):
                yield batch
                self.narratives += len(batch)
                if not self._quiet and time.monotonic() - self._shown >= self._interval:
                    self._show()
        finally:
            self._erase()
        if self.rejections and not self.narratives:
            raise AdestreamError(f"no narrative could be read; {self.rejections:,} left out")

    def finish(self) -> None:
        if self.rejections:
            print(f"{self.rejections:,} left out, as named above", file=sys.stderr)
        elif self._shown > self._started:
            print(f"{self.narratives:,} narratives in {time.monotonic() - self._started:,.1f} s", file=sys.stderr)

    def reject(self, rejection: Rejection) -> None:
        self.rejections += not isinstance(rejection, Remark)
        self._erase()
        print(printable(str(rejection)), file=sys.stderr)

    def _show(self) -> None:
        self._shown = time.monotonic()
        fraction = self._inputs.fraction_read()
        line = f"{self.narratives:,} narratives, {self.narratives / (self._shown - self._started):,.0f} a second"
        self._erase()
        self._line_is_open = self._on_terminal
        line = line if fraction is None else f"{fraction:4.0%}  {line}"
        print(line, end="" if self._on_terminal else "\n", file=sys.stderr, flush=True)

    def _erase(self) -> None:
        if self._line_is_open:
            print(ERASE_LINE, end="", file=sys.stderr, flush=True)
            self._line_is_open = False
