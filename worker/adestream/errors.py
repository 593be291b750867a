"""Failures that a user can mend. Their messages never hold narrative text."""


class AdestreamError(Exception):
    """The command line prints these as one line, with no traceback."""


class BundleError(AdestreamError):
    """A model bundle is missing, damaged or made for another version."""


class BadNarrativeError(AdestreamError, ValueError):
    """One input cannot be read. `code` is stable: dead letters and metrics carry it."""

    def __init__(self, code: str, cause: str) -> None:
        super().__init__(cause)
        self.code = code
