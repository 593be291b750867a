"""Keep users' text from acting on a terminal."""

_CONTROLS = [*range(0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_STAND_INS = dict.fromkeys(_CONTROLS, "\ufffd") | dict.fromkeys(map(ord, "\t\r\v\f"), " ") | {ord("\n"): "\n"}


def printable(text: str) -> str:
    """Replace control codes and direction overrides one for one, so that offsets still hold."""
    return text.translate(_STAND_INS)
