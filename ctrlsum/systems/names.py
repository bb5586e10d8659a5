"""From a system's name to the system."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath

from ctrlsum.systems.base import CHOICES, Options, System
from ctrlsum.systems.extractive import Lead, LexRank

SUMMARIZER = "facebook/bart-large-cnn"
NAMES = (
    "default, lead-3, lexrank, or a hub name or folder, alone or after default:, ctrlsum:, prompt: or pplm:"
)

# The options that each kind may use. For a model, loading narrows them down to what that model does use.
OPTIONS_OF_KIND = {
    "lead-3": (),
    "lexrank": (),
    "pplm": (),
    "default": ("backend",),
    "prompt": ("backend", "steer"),
}


def parse(name: str) -> tuple[str, str, Options]:
    """The kind (which may be empty), the model and the options of `[KIND:]MODEL[,OPTION=VALUE]...`."""
    base, options = _split(name)
    for option, value in options.items():
        if option != "tagger" and option not in CHOICES:
            raise ValueError(f"There is no option '{option}'. Choose from: {', '.join(CHOICES)}, tagger.")
        if value not in CHOICES.get(option, [value]):
            raise ValueError(f"'{option}' is {value!r}. Choose from: {', '.join(CHOICES[option])}.")
    kind, model = _kind_and_model(base)
    if kind in OPTIONS_OF_KIND:
        require_used(base, options, OPTIONS_OF_KIND[kind])
    return kind, model, Options(**options)


def _split(name: str) -> tuple[str, dict[str, str]]:
    base, *settings = (part.strip() for part in re.split(r",(?=\s*\w+=)", name))
    options = dict(setting.split("=", 1) for setting in settings)
    if len(options) < len(settings):
        raise ValueError("An option is given twice. Keep one value for each.")
    return base, options


def require_used(system: str, given: Iterable[str], used: Sequence[str]) -> None:
    """An option that changes nothing would still stand in the system's name, and so in a paper's table."""
    for option in given:
        if option not in used:
            takes = f"It takes: {', '.join(used)}." if used else "It takes no options."
            raise ValueError(f"{system} does not use the option '{option}'. {takes}")


def _kind_and_model(base: str) -> tuple[str, str]:
    kind, _, model = base.partition(":")
    if kind.lower() in ("lead-3", "lexrank") and model:
        raise ValueError(f"{kind} uses no model, so name it without ':{model}'.")
    if kind.lower() == "pplm":
        return "pplm", model or "openai-community/gpt2"
    if kind.lower() in ("default", "prompt", "lead-3", "lexrank") or (kind.lower() == "ctrlsum" and model):
        return kind.lower(), model or SUMMARIZER
    # The released weights, such as hyunwoongko/ctrlsum-cnndm, say what they are by name alone.
    return "ctrlsum" if "ctrlsum" in PurePath(base).name.lower() else "", base


def load(name: str = "default") -> System:
    """Raises OSError or ValueError if it cannot be loaded. `docs/systems.md` lists the names."""
    kind, model, options = parse(name)
    if kind in ("lead-3", "lexrank"):
        return Lead() if kind == "lead-3" else LexRank()
    # Imported late: torch takes seconds to load.
    from ctrlsum.systems.loading import load_model, options_used

    model = str(Path(model).expanduser()) if model.startswith("~") else model
    base, given = _split(name)
    if given:
        require_used(base, given, options_used(kind, model))
    return load_model(kind, model, options)
