"""What a trained model's folder says of itself, beside its `summarizer` and `tagger` folders."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from ctrlsum.control.keywords import Thresholds
from ctrlsum.training.recipe import Recipe

NAME = "ctrlsum.json"
FORMAT = 1


@dataclass(frozen=True)
class Lengths:
    """Where buckets 1 to 4 start, in words, and the mean number of keywords in each of the five."""

    starts: tuple[int, ...]
    keywords: tuple[int, ...]


@dataclass(frozen=True)
class Card:
    recipe: Recipe
    lengths: Lengths
    thresholds: Thresholds | None
    examples: int
    # Of the recipe and the examples. It names the model in signatures.
    digest: str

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
            return cls(Recipe(**data["recipe"]), lengths, thresholds, data["examples"], data["digest"])
        except (KeyError, TypeError, json.JSONDecodeError) as error:
            raise ValueError(f"{folder / NAME} is damaged: {error}") from error
