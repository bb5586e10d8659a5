"""Every check by name. Each module has ABOUT, FINE, ADVICE and `measure(case) -> Concern`."""

from ctrlsum.checks import copy, entities, grounding, language, length, reuse, topic, typing

VERSION = 1  # In every signature. Raise it whenever a check's scores change.

UNITS = {
    "length": length,
    "copy": copy,
    "topic": topic,
    "entities": entities,
    "grounding": grounding,
    "language": language,
    "reuse": reuse,
    "typing": typing,
}
ENGLISH_ONLY = frozenset({"topic", "entities", "grounding", "language"})
CHECKS = {name: unit.ABOUT for name, unit in UNITS.items()}
