import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from importlib.resources import files
from typing import Any, Literal

Scale = Literal["ordinal", "binary", "rank", "choice", "sentence"]


@dataclass(frozen=True)
class Criterion:
    name: str
    question: str
    scale: Scale = "ordinal"
    # On an ordinal scale, a label for each point from worst to best. A label may be empty.
    anchors: tuple[str, ...] = ()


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
        """Ranks, choices and sentences have a page to themselves, so the first criterion tells the kind."""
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
        return self.pages[0].scale

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Design":
        return cls(**{**data, "pages": tuple(map(_page, data["pages"]))})


def _page(data: Mapping[str, Any]) -> Page:
    criteria = tuple(Criterion(**{**c, "anchors": tuple(c.get("anchors", ()))}) for c in data["criteria"])
    if practice := data.get("practice"):
        answers = {name: tuple(bounds) for name, bounds in practice["answers"].items()}
        practice = Exercise(**{**practice, "texts": tuple(practice["texts"]), "answers": answers})
    return Page(**{**data, "criteria": criteria, "practice": practice})


def _load() -> dict[str, Design]:
    data = tomllib.loads(files(__package__).joinpath("presets.toml").read_text("utf-8"))
    sources = data.pop("sources")
    for page in (page for design in data.values() for page in design["pages"] if "practice" in page):
        page["practice"]["source"] = sources[page["practice"]["source"]]
    return {key: Design.from_json({"key": key, **design}) for key, design in data.items()}


PRESETS = _load()
PILOT = PRESETS.pop("pilot")
