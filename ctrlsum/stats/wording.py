"""The way that figures and names are written."""

import math
from collections.abc import Mapping, Sequence

from ctrlsum.stats.results import Analysis
from ctrlsum.stats.scales import MEASUREMENTS, Scale, measurement_of

UNDEFINED = "undefined"
FEW_RATERS = 6

MEASURE = {scale: measurement.heading for scale, measurement in MEASUREMENTS.items()}


def is_share(scale: Scale) -> bool:
    return measurement_of(scale).is_share


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def number(value: float | None, scale: Scale = "ordinal") -> str:
    if value is None:
        return UNDEFINED
    return f"{value:z.1%}" if is_share(scale) else f"{value:z.2f}"


def interval(low: float | None, high: float | None, scale: Scale = "ordinal") -> str:
    return UNDEFINED if low is None else f"{number(low, scale)} to {number(high, scale)}"


def p_value(p: float | None) -> str:
    if p is None:
        return UNDEFINED
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def p_equals(p: float | None) -> str:
    written = p_value(p)
    return f"p {written}" if written.startswith("<") else f"p = {written}"


def rounded_up(limit: float, scale: Scale = "ordinal") -> str:
    """An upper limit, which rounding must not lower. A difference of shares is in percentage points."""
    if is_share(scale):
        return f"{math.ceil(1000 * limit) / 10:.1f} percentage points"
    return f"{math.ceil(100 * limit) / 100:.2f}"


def listed(names: Sequence[str], conjunction: str = "and") -> str:
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} {conjunction} {names[-1]}"


def in_sentence(name: str) -> str:
    """A criterion's name as running text has it: "Control Accuracy" loses its capitals, "ROUGE" does not."""
    head, bracket, rest = name.partition(" (")
    words = head.split(" ")
    if all(word.isalpha() and len(word) > 1 and word[1:].islower() for word in words):
        return head.lower() + bracket + rest
    return name


# Release 0.1 had these two here. They are imported late because their modules build on this one.


def conclusion(analysis: Analysis) -> str:
    from ctrlsum.stats import conclusions

    return conclusions.conclusion(analysis)


def method(analyses: Mapping[str, Analysis]) -> str:
    from ctrlsum.stats import methods

    return methods.method(analyses)
