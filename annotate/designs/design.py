"""A study's design: its criteria, how they are spread over screens, and the practice round."""

import json
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from importlib.resources import files
from typing import Any

from django.utils.translation import get_language

from annotate.designs.kinds import KINDS, QuestionKind, kind_named
from annotate.languages.wording import built_in

# The name of a kind of question.
Scale = str


@dataclass(frozen=True)
class Criterion:
    name: str
    question: str
    scale: Scale = "ordinal"
    # On an ordinal scale, a label for each point from worst to best. A label may be empty.
    anchors: tuple[str, ...] = ()
    # The values of its kind's settings, by name. One that is missing has its default.
    settings: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def setting(self, name: str) -> Any:
        (default,) = (each.default for each in self.kind.settings if each.name == name)
        return self.settings.get(name, default)

    @property
    def shown_name(self) -> str:
        """The name as a rater reads it. `name` is what is stored and exported."""
        return self._shown().name

    @property
    def shown_question(self) -> str:
        return self._shown().question

    @property
    def shown_anchors(self) -> tuple[str, ...]:
        return self._shown().anchors

    def _shown(self) -> "Criterion":
        """A preset's criterion is translated. Once any of its words is edited, all are the researcher's."""
        wording = (self.name, self.question, tuple(self.anchors))
        if wording in _PRESET_WORDINGS:
            return _translated_wording(get_language(), *wording)
        return self

    @property
    def described_settings(self) -> list[tuple[str, str]]:
        """Each setting's label and value, as the rubric editor shows them."""
        described = []
        for setting in self.kind.settings:
            value = self.setting(setting.name)
            if isinstance(value, bool):
                value = "yes" if value else "no"
            elif not isinstance(value, str):
                value = ", ".join(value)
            described.append((setting.label, (setting.choices or {}).get(value, value)))
        return described

    def spelled_out(self) -> "Criterion":
        """The same criterion with a value for every setting, as it would come back from JSON."""
        values = {setting.name: self.setting(setting.name) for setting in self.kind.settings}
        return replace(self, settings=json.loads(json.dumps(values)))

    @property
    def kind(self) -> QuestionKind:
        return kind_named(self.scale)

    @property
    def method(self) -> str:
        """How it was asked, for the methods paragraph."""
        return self.kind.method(self)


@dataclass(frozen=True)
class Exercise:
    """A practice or gold item: a screen whose right answers are known.

    `answers` maps each question's name to what its kind expects, which for most is the lowest and highest
    right answer. A question that is left out is not marked, and an item with no answers is not used.
    """

    source: str
    texts: tuple[str, ...]
    answers: Mapping[str, tuple[Any, ...]]
    lesson: str
    control: str = "none"
    value: str = ""

    @property
    def is_built_in(self) -> bool:
        """Whether its texts are those of a preset, which are fictional and model-written."""
        pages = (page for design in PRESETS.values() for page in design.pages)
        return any(self.texts == exercise.texts for page in pages for exercise in page.exercises)


@dataclass(frozen=True)
class Page:
    """The criteria that share a screen."""

    criteria: tuple[Criterion, ...]
    show_source: bool = True
    show_control: bool = False
    practice: Exercise | None = None
    # The practice items after the first.
    more_practice: tuple[Exercise, ...] = ()
    # Items that are hidden among the real ones, to score each rater.
    gold: tuple[Exercise, ...] = ()

    @property
    def exercises(self) -> tuple[Exercise, ...]:
        """All of its practice items."""
        return (self.practice, *self.more_practice) if self.practice else ()

    @property
    def practice_in_use(self) -> list[Exercise]:
        return [exercise for exercise in self.exercises if exercise.answers]

    def subsets_dealt(self, systems: int) -> tuple[int, int] | None:
        """How many systems a screen shows, and how many screens an item gets. None if one shows them all."""
        criteria = [each for each in self.criteria if each.kind.shown_at_once]
        if not criteria:
            return None
        size = min(each.kind.shown_at_once for each in criteria)
        return size, max(each.kind.screens_per_item(each, systems) for each in criteria)

    def with_exercises(self, practice: Sequence[Exercise], gold: Sequence[Exercise]) -> "Page":
        first = practice[0] if practice else None
        return replace(self, practice=first, more_practice=tuple(practice[1:]), gold=tuple(gold))

    @property
    def scale(self) -> Scale:
        """The kind of its first criterion."""
        return self.criteria[0].scale


@dataclass(frozen=True)
class Design:
    key: str
    name: str
    about: str
    instructions: str
    pages: tuple[Page, ...]
    needs_control: bool = False
    # In Markdown. The instructions are plain text.
    guidelines: str = ""
    # A rater gets one of a page's gold items for every this many of its real screens.
    gold_every: int = 5

    def with_pages(self, pages: Sequence[Page]) -> "Design":
        """The design with other pages. If they ask other questions, it no longer passes for its preset."""
        changed = replace(self, pages=tuple(pages))
        preset = PRESETS.get(self.key)
        if preset and self.name == preset.name and _asked(changed) != _asked(preset):
            return replace(changed, name=f"{preset.name} (edited)", about="")
        return changed

    @property
    def shown_instructions(self) -> str:
        """The instructions as a rater reads them: translated, if they are still those of a preset."""
        if self.instructions in _PRESET_INSTRUCTIONS:
            return built_in(self.instructions)
        return self.instructions

    def without_practice(self) -> "Design":
        return replace(self, pages=tuple(page.with_exercises((), page.gold) for page in self.pages))

    @property
    def criteria(self) -> list[Criterion]:
        return [criterion for page in self.pages for criterion in page.criteria]

    @property
    def scale(self) -> Scale:
        """The kind of its first criterion."""
        return self.pages[0].scale

    @property
    def kinds(self) -> list[QuestionKind]:
        return list(dict.fromkeys(criterion.kind for criterion in self.criteria))

    @property
    def compares_systems(self) -> bool:
        return all(kind.compares_systems for kind in self.kinds)

    @property
    def marks_text(self) -> bool:
        return any(kind.marks_text for kind in self.kinds)

    @property
    def shows_subsets(self) -> bool:
        """Whether some screens show only a few of the systems, to be set against each other."""
        return any(kind.shown_at_once for kind in self.kinds)

    @property
    def has_gold(self) -> bool:
        return any(exercise.answers for page in self.pages for exercise in page.gold)

    @property
    def has_target(self) -> bool:
        return any(kind.has_target for kind in self.kinds)

    @property
    def min_systems(self) -> int:
        return max((kind.min_systems for kind in self.kinds), default=1)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Design":
        return cls(**{**data, "pages": tuple(map(_page, data["pages"]))})


@cache
def _translated_wording(language: str, name: str, question: str, anchors: tuple[str, ...]) -> Criterion:
    """`language` is the active one. This is cached because a screen shows the same words many times."""
    return Criterion(built_in(name), built_in(question), anchors=tuple(map(built_in, anchors)))


def _page(data: Mapping[str, Any]) -> Page:
    criteria = tuple(
        Criterion(**{**each, "anchors": tuple(each.get("anchors", ()))}) for each in data["criteria"]
    )
    practice = [data["practice"], *data.get("more_practice", ())] if data.get("practice") else []
    return Page(**{**data, "criteria": criteria}).with_exercises(
        [_exercise(each) for each in practice], [_exercise(each) for each in data.get("gold", ())]
    )


def _exercise(data: Mapping[str, Any]) -> Exercise:
    answers = {name: tuple(expected) for name, expected in data["answers"].items()}
    return Exercise(**{**data, "texts": tuple(data["texts"]), "answers": answers})


def _asked(design: Design) -> list[Page]:
    """What raters are asked, in a form that can be compared."""
    return [
        Page(tuple(each.spelled_out() for each in page.criteria), page.show_source, page.show_control)
        for page in design.pages
    ]


def _load_presets() -> dict[str, Design]:
    data = tomllib.loads(files(__package__).joinpath("presets.toml").read_text("utf-8"))
    sources = data.pop("sources")
    for design in data.values():
        for page in design["pages"]:
            if "practice" in page:
                page["practice"]["source"] = sources[page["practice"]["source"]]
    data |= {kind.name: kind.preset for kind in KINDS.values() if kind.preset}
    return {key: Design.from_json({"key": key, **design}) for key, design in data.items()}


PRESETS = _load_presets()
PILOT = PRESETS.pop("pilot")
CUSTOM = Design(
    key="custom",
    name="Your own criteria",
    about="Write your own questions, scales and anchors.",
    instructions="Read each summary, and answer the questions beside it.",
    pages=(),
)
BUILT_IN_DESIGNS = (*PRESETS.values(), PILOT, CUSTOM)
_PRESET_INSTRUCTIONS = {design.instructions for design in BUILT_IN_DESIGNS}
_PRESET_WORDINGS = {
    (each.name, each.question, each.anchors) for design in BUILT_IN_DESIGNS for each in design.criteria
}
