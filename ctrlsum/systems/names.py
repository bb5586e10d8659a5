"""From a system's name, `[KIND:]MODEL[,OPTION=VALUE]...`, to the system."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ctrlsum.registry import computed_on_use
from ctrlsum.systems.base import Options, System
from ctrlsum.systems.catalogue import SYSTEM_KINDS
from ctrlsum.systems.declared import DeclaredSystem
from ctrlsum.systems.kind import SystemKind
from ctrlsum.systems.kinds import any_model
from ctrlsum.systems.options import BACKEND, as_record, names_of
from ctrlsum.systems.options import SUMMARIZER as SUMMARIZER  # Defined here in release 0.1.


@dataclass(frozen=True)
class SystemName:
    """A system's name, taken apart."""

    # The name as it was typed, without its options.
    base: str
    kind: SystemKind
    # It is empty for a kind that takes no model.
    model: str
    # Only the options that were typed.
    given: Mapping[str, str]


def read_name(name: str) -> SystemName:
    """Raises ValueError for a name that its kind cannot accept. Nothing is loaded."""
    base, given = _split(name)
    kind, model = _kind_and_model(base)
    known = dict.fromkeys(option.name for each in SYSTEM_KINDS.values() for option in each.options)
    for option_name in given:
        if option_name not in known:
            raise ValueError(f"There is no option '{option_name}'. {_takes(base, names_of(*kind.options))}")
    _require_used(base, given, names_of(*kind.options))
    for option in kind.options:
        if option.name in given:
            option.require_valid(given[option.name])
    return SystemName(base, kind, model, given)


def load(name: str = "default") -> System:
    """Load a system by one of the names in `docs/systems.md`.

    If it cannot be loaded, this raises OSError or ValueError, or PluginError for a plugin's system.
    """
    chosen = read_name(name)
    kind = chosen.kind
    model = chosen.model
    if kind.names_hub_model and model.startswith("~"):
        model = str(Path(model).expanduser())
    options = {option.name: chosen.given.get(option.name, option.default) for option in kind.options}
    with SYSTEM_KINDS.running(kind.name):
        if chosen.given and kind.options_of_model:
            _require_used(chosen.base, chosen.given, kind.options_of_model(model))
        system = kind.load(model, options)
    if SYSTEM_KINDS.package_of(kind.name) or not kind.accepts_every_control:
        return DeclaredSystem(kind, system)
    return system


def made_fast(name: str) -> str:
    """The name with `backend=fast`, for someone who is waiting. A backend that it already has is kept."""
    chosen = read_name(name)
    kind = chosen.kind
    if BACKEND not in kind.options or BACKEND.name in chosen.given:
        return name
    if kind.options_of_model and BACKEND.name not in kind.options_of_model(chosen.model):
        return name
    return f"{name},backend=fast"


def menu() -> dict[str, str]:
    """The names to offer in a menu, each with its label."""
    labels = {}
    for kind in SYSTEM_KINDS.values():
        for name, label in kind.menu.items():
            if kind.accepts_every_control:
                labels[name] = label
            else:
                labels[name] = f"{label} (controls: {', '.join(kind.controls)})"
    return labels


def usage() -> str:
    """The ways to name a system, for help texts and errors. It is also available as `NAMES`."""
    forms = [kind.usage for kind in SYSTEM_KINDS.values() if kind is not any_model.KIND]
    return f"a model's hub name or folder, or one of {', '.join(forms)}"


NAMES: str
__getattr__ = computed_on_use(__name__, NAMES=usage)


def parse(name: str) -> tuple[str, str, Options]:
    """A built-in system's kind, model and options, as release 0.1 gave them. `read_name` reads any name."""
    chosen = read_name(name)
    kind = "" if chosen.kind is any_model.KIND else chosen.kind.name
    model = chosen.model if chosen.kind.takes_model else SUMMARIZER
    return kind, model, as_record(chosen.given)


def _split(name: str) -> tuple[str, dict[str, str]]:
    """A comma starts an option only if `word=` follows it, so a folder or a value may hold commas."""
    base, *settings = (part.strip() for part in re.split(r",(?=\s*\w+=)", name))
    options = dict(setting.split("=", 1) for setting in settings)
    if len(options) < len(settings):
        raise ValueError("An option is given twice. Keep one value for each.")
    return base, options


def _kind_and_model(base: str) -> tuple[SystemKind, str]:
    prefix, _, model = base.partition(":")
    if kind := SYSTEM_KINDS.get(prefix.lower()):
        if not kind.takes_model:
            if model:
                raise ValueError(f"{prefix} uses no model, so name it without ':{model}'.")
            return kind, ""
        if model or kind.default_model:
            return kind, model or kind.default_model
        # A folder may have the same name as a kind that loads folders.
        if not kind.names_hub_model:
            raise ValueError(f"{prefix} needs a model, as in {kind.usage}.")
    for kind in SYSTEM_KINDS.values():
        if kind.recognises and kind.recognises(base):
            return kind, base
    return any_model.KIND, base


def _require_used(system: str, given: Iterable[str], used: Sequence[str]) -> None:
    """An option that changes nothing would still stand in the system's name, and so in a paper's table."""
    for option in given:
        if option not in used:
            raise ValueError(f"{system} does not use the option '{option}'. {_takes('It', used)}")


def _takes(subject: str, options: Sequence[str]) -> str:
    if options:
        return f"{subject} takes: {', '.join(options)}."
    return f"{subject} takes no options."
