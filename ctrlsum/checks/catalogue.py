"""The registry of checks. CONTRIBUTING.md shows how to add one."""

from functools import cache

from ctrlsum.checks import (
    chatbot,
    copy,
    entities,
    faithfulness,
    grounding,
    language,
    length,
    reuse,
    topic,
    typing,
)
from ctrlsum.checks.base import CheckKind
from ctrlsum.registry import Registry, computed_on_use

CHECK_KINDS = Registry("check", CheckKind, "sumlab.checks")
register = CHECK_KINDS.register

register(length.CHECK)
register(copy.CHECK)
register(topic.CHECK)
register(entities.CHECK)
register(grounding.CHECK)
register(language.CHECK)
register(reuse.CHECK)
register(typing.CHECK)
register(faithfulness.CHECK)
register(chatbot.CHECK)


@cache
def descriptions() -> dict[str, str]:
    """What each check looks for, by name. It is also available as `CHECKS`."""
    return {name: check.about for name, check in CHECK_KINDS.items()}


CHECKS: dict[str, str]
__getattr__ = computed_on_use(__name__, CHECKS=descriptions)

# Release 0.1's checks, under the names that it had for them. A new check does not belong here.
UNITS = {
    unit.CHECK.name: unit for unit in (length, copy, topic, entities, grounding, language, reuse, typing)
}
ENGLISH_ONLY = frozenset(name for name, unit in UNITS.items() if unit.CHECK.english_only)
VERSION = 1
