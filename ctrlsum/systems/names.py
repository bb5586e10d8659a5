"""From a system's name to the system."""

import re
from pathlib import Path, PurePath

from ctrlsum.systems.base import CHOICES, Options, System
from ctrlsum.systems.extractive import Lead, LexRank

SUMMARIZER = "facebook/bart-large-cnn"
NAMES = (
    "default, lead-3, lexrank, or a hub name or folder, alone or after default:, ctrlsum:, prompt: or pplm:"
)


def parse(name: str) -> tuple[str, str, Options]:
    """The kind (which may be empty), the model and the options of `[KIND:]MODEL[,OPTION=VALUE]...`."""
    base, *settings = (part.strip() for part in re.split(r",(?=\s*\w+=)", name))
    options = dict(setting.split("=", 1) for setting in settings)
    for option, value in options.items():
        if option != "tagger" and option not in CHOICES:
            raise ValueError(f"There is no option '{option}'. Choose from: {', '.join(CHOICES)}, tagger.")
        if value not in CHOICES.get(option, [value]):
            raise ValueError(f"'{option}' is {value!r}. Choose from: {', '.join(CHOICES[option])}.")
    kind, _, model = base.partition(":")
    if kind.lower() in ("lead-3", "lexrank") and model:
        raise ValueError(f"{kind} uses no model, so name it without ':{model}'.")
    if kind.lower() == "pplm":
        return "pplm", model or "openai-community/gpt2", Options(**options)
    if kind.lower() in ("default", "prompt", "lead-3", "lexrank") or (kind.lower() == "ctrlsum" and model):
        return kind.lower(), model or SUMMARIZER, Options(**options)
    # The released weights, such as hyunwoongko/ctrlsum-cnndm, say what they are by name alone.
    return "ctrlsum" * ("ctrlsum" in PurePath(base).name.lower()), base, Options(**options)


def load(name: str = "default") -> System:
    """Raises OSError or ValueError if it cannot be loaded. `docs/systems.md` lists the names."""
    kind, model, options = parse(name)
    if kind in ("lead-3", "lexrank"):
        return Lead() if kind == "lead-3" else LexRank()
    # Imported late: torch takes seconds to load.
    from ctrlsum.systems.loading import load_model

    return load_model(kind, str(Path(model).expanduser()) if model.startswith("~") else model, options)
