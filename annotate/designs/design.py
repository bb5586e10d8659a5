"""A study's design: its criteria, how they are spread over screens, and the practice round."""

import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from importlib.resources import files
from typing import Any

from annotate.designs.kinds import KINDS, QuestionKind, kind_named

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
    def kind(self) -> QuestionKind:
        return kind_named(self.scale)

    @property
    def method(self) -> str:
        """How it was asked, for the methods paragraph."""
        return self.kind.method(self)


@dataclass(frozen=True)
class Exercise:
    """A practice screen. `answers` maps each question's name to the lowest and highest right answer."""

    source: str
    texts: tuple[str, ...]
    answers: Mapping[str, tuple[int, int]]
    lesson: str
    control: str = "none"
    value: str = ""


@dataclass(frozen=True)
class Page:
    """The criteria that share a screen."""

    criteria: tuple[Criterion, ...]
    show_source: bool = True
    show_control: bool = False
    practice: Exercise | None = None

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


def _page(data: Mapping[str, Any]) -> Page:
    criteria = tuple(
        Criterion(**{**each, "anchors": tuple(each.get("anchors", ()))}) for each in data["criteria"]
    )
    if practice := data.get("practice"):
        answers = {name: tuple(bounds) for name, bounds in practice["answers"].items()}
        practice = Exercise(**{**practice, "texts": tuple(practice["texts"]), "answers": answers})
    return Page(**{**data, "criteria": criteria, "practice": practice})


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
