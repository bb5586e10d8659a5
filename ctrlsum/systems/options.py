"""The options that sumlab's own neural systems share."""

from collections.abc import Mapping

from ctrlsum.systems.base import CHOICES, Options
from ctrlsum.systems.kind import Option

SUMMARIZER = "facebook/bart-large-cnn"

GUIDE = Option(name="guide", choices=CHOICES["guide"])
LONG = Option(name="long", choices=CHOICES["long"])
SEARCH = Option(name="search", choices=CHOICES["search"])
BEAMS = Option(name="beams", choices=CHOICES["beams"])
TAGGER = Option(name="tagger", names_hub_model=True)
BACKEND = Option(name="backend", choices=CHOICES["backend"])
STEER = Option(name="steer", choices=CHOICES["steer"])

# Those of any model that generates by beam search, and those of a model that follows keywords.
FOR_BEAM_SEARCH = (BACKEND, STEER)
FOR_KEYWORDS = (GUIDE, LONG, SEARCH, BEAMS)


def names_of(*options: Option) -> tuple[str, ...]:
    return tuple(option.name for option in options)


def as_record(values: Mapping[str, str]) -> Options:
    """An option that is empty keeps the record's default."""
    return Options(**{name: value for name, value in values.items() if value})
