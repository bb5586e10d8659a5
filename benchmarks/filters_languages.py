"""Measure the quality checks on a few model-written stories in German, Spanish, Arabic and Chinese."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from filters import table

from ctrlsum.checks import POLICIES, Attempt
from ctrlsum.neural.checker import Checker
from ctrlsum.text import sentences

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.ctrlsum.stories import ON_WEATHER, STORIES_ABROAD, attempt_abroad

Story = dict[str, Any]


def cases(story: Story) -> Iterator[tuple[str, str | None, Attempt]]:
    """A kind of summary, the check that should stop it (None for any), and an attempt with it first."""
    others = [other for other in STORIES_ABROAD if other is not story]
    for own, twin in ((0, 1), (1, 0)):
        summary, aspect = story["summaries"][own], story["aspects"][own]
        aspects = (aspect, story["aspects"][twin])
        yield "Sound", None, attempt_abroad(story, (summary, story["summaries"][twin]), aspects)
        yield "Swapped", "topic", attempt_abroad(story, (story["summaries"][twin], summary), aspects)
        yield "An unrelated aspect", "topic", attempt_abroad(story, [summary], [story["unrelated"]])
        lifted = sentences(story["article"], story["language"])[own + 1]
        yield "A lifted sentence", "copy", attempt_abroad(story, [f"{summary} {lifted}"], [aspect])
        for other in others:
            if other["language"] == story["language"]:
                borrowed = attempt_abroad(story, [other["summaries"][own]], [aspect])
                yield "Another article's summary", "grounding", borrowed
    aspect = story["aspects"][0]
    yield "Made up from the aspect", "grounding", attempt_abroad(story, [story["ungrounded"]], [aspect])
    foreign = {other["language"]: other["summaries"][0] for other in others} | {"en": ON_WEATHER}
    del foreign[story["language"]]
    for summary in foreign.values():
        yield "In another language", "language", attempt_abroad(story, [summary], [aspect])


def main() -> None:
    checker = Checker()
    stopped: dict[str, dict[str, list[bool]]] = {}
    for story in STORIES_ABROAD:
        features = checker.article_features(story["article"], story["language"])
        for kind, check, attempt in cases(story):
            findings = checker.check(attempt, POLICIES["default"], None, features)[0]
            is_stopped = any(each.outcome != "pass" and check in (None, each.name) for each in findings)
            stopped.setdefault(kind, {}).setdefault(story["language"], []).append(is_stopped)
    rows = [
        (kind, *(f"{sum(hits)} of {len(hits)}" for hits in by_language.values()))
        for kind, by_language in stopped.items()
    ]
    table(["Stopped", *stopped["Sound"]], rows)


if __name__ == "__main__":
    main()
