"""The record of typing as the writer's page sends it, such as "120,0,45,0;10:52 20:110".

It has the characters typed and pasted, the active seconds, and the longest paste that was refused. After the
semicolon, each pair is an active second and the length that the text then had.
"""

import re

from ctrlsum.checks import Typing

MAX_POINTS = 64


def read_note(note: str) -> Typing | None:
    """It is only a hint, so a missing or odd note is no error."""
    counts, _, points = note.partition(";")
    numbers = counts.split(",")
    pairs = [point.split(":") for point in points.split()]
    if len(numbers) not in (3, 4) or len(pairs) > MAX_POINTS or any(len(pair) != 2 for pair in pairs):
        return None
    if not all(re.fullmatch("[0-9]{1,8}", number) for group in [numbers, *pairs] for number in group):
        return None
    typed, pasted, seconds, *refused = map(int, numbers)
    growth = tuple((int(second), int(length)) for second, length in pairs)
    return Typing(typed, pasted, seconds, sum(refused), growth)


def write_note(typing: Typing) -> str:
    counts = f"{typing.typed},{typing.pasted},{typing.active_seconds}"
    if not typing.refused and not typing.growth:
        return counts
    return f"{counts},{typing.refused};" + " ".join(f"{second}:{length}" for second, length in typing.growth)
