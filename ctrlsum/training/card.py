"""The description that a trained model's folder holds, beside its `summarizer` and `tagger` folders."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from ctrlsum.control.keywords import Thresholds
from ctrlsum.control.topic import TopicBrief
from ctrlsum.training.recipe import Recipe

NAME = "ctrlsum.json"
FORMAT = 1


@dataclass(frozen=True)
class Lengths:
    """Where buckets 1 to 4 start, in words, and the mean number of keywords in each of the five."""

    starts: tuple[int, ...]
    keywords: tuple[int, ...]


@dataclass(frozen=True)
class Trial:
    """A candidate of cross-validation, with its mean of ROUGE-1, 2 and L."""

    epochs: int
    beams: int
    rouge: float


@dataclass(frozen=True)
class Card:
    """How a model was trained, and what is needed to run it."""

    # If there was cross-validation, this has the epochs and beam size that it chose.
    recipe: Recipe
    lengths: Lengths
    thresholds: Thresholds | None
    examples: int
    # A hash of the recipe and the examples, which names the model in signatures.
    digest: str
    topics: tuple[TopicBrief, ...] = ()
    trials: tuple[Trial, ...] = ()

    def save(self, folder: Path) -> None:
        (folder / NAME).write_text(json.dumps({"format": FORMAT} | asdict(self), indent=2))

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            data = json.loads((folder / NAME).read_text())
            if data["format"] > FORMAT:
                raise ValueError(f"{folder} was made by a newer sumlab. Upgrade to use it.")
            lengths = Lengths(**{name: tuple(values) for name, values in data["lengths"].items()})
            thresholds = data["thresholds"] and Thresholds(**data["thresholds"])
            topics = tuple(TopicBrief(**each) for each in data.get("topics", ()))
            trials = tuple(Trial(**each) for each in data.get("trials", ()))
            recipe = Recipe(**data["recipe"])
            return cls(recipe, lengths, thresholds, data["examples"], data["digest"], topics, trials)
        except (KeyError, TypeError, json.JSONDecodeError) as error:
            raise ValueError(f"{folder / NAME} is damaged: {error}") from error
