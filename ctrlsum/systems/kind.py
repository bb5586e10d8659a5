"""What a kind of system declares about itself. The site reads this without loading any model."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ctrlsum.control.request import CONTROLS
from ctrlsum.systems.base import System


@dataclass(frozen=True, kw_only=True)
class Option:
    """A setting that may follow a system's name, as in `runs/news,long=truncate`."""

    name: str
    # The values that it accepts. If there are none, it accepts any text.
    choices: tuple[str, ...] = ()
    default: str = ""
    # Whether its value is a hub name or a folder. On the site, only the administrator may name a folder.
    names_hub_model: bool = False
    # Whether only the site's administrator may set it, as for an address that the server will call.
    administrator_only: bool = False

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w+", self.name):
            raise ValueError(f"An option's name is letters, digits and underscores, not {self.name!r}.")
        if self.default:
            self.require_valid(self.default)

    def require_valid(self, value: str) -> None:
        if self.choices and value not in self.choices:
            raise ValueError(f"'{self.name}' is {value!r}. Choose from: {', '.join(self.choices)}.")


@dataclass(frozen=True, kw_only=True)
class SystemKind:
    """A family of summarizers, which a user names as `KIND[:MODEL][,OPTION=VALUE]...`."""

    name: str
    # Makes the system from a model and a value for every option. It raises OSError or ValueError if it
    # cannot. Anything slow to import, such as torch, is imported inside this function.
    load: Callable[[str, Mapping[str, str]], System]
    # The names that the site's menus offer, each with its label.
    menu: Mapping[str, str] = field(default_factory=dict)
    # The controls that it accepts. A request for any other is refused.
    controls: tuple[str, ...] = CONTROLS
    options: tuple[Option, ...] = ()
    # Whether a model follows its name. The model is everything after the first colon.
    takes_model: bool = False
    # The model to use when none is named. If this is empty, one has to be named.
    default_model: str = ""
    # Whether its model is a hub name or a folder, and not a name that only some server knows.
    names_hub_model: bool = True
    # Whether a model that is named with no kind before it is of this kind.
    recognises: Callable[[str], bool] | None = None
    # The names of the options that one model uses, where that is not always all of them.
    options_of_model: Callable[[str], Sequence[str]] | None = None
    # Whether its summaries are the article's own sentences. A release without articles leaves them out.
    extractive: bool = False
    # Whether it needs torch. The light install then refuses an experiment with it, and says what to install.
    needs_models: bool = False

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9_-]{0,39}", self.name):
            raise ValueError(
                f"A system's name is up to 40 lower-case letters, digits, - and _, not {self.name!r}."
            )
        if not self.controls or not set(self.controls) <= set(CONTROLS):
            raise ValueError(f"'controls' is {self.controls!r}. Choose from: {', '.join(CONTROLS)}.")
        if self.default_model and not self.takes_model:
            raise ValueError(f"The system {self.name!r} has a default model, so it needs takes_model=True.")

    @property
    def accepts_every_control(self) -> bool:
        return set(self.controls) == set(CONTROLS)

    @property
    def usage(self) -> str:
        """How a system of this kind is named."""
        if not self.takes_model:
            return self.name
        if self.default_model:
            return f"{self.name}[:MODEL]"
        return f"{self.name}:MODEL"

    def require_controls(self, controls: Iterable[str]) -> None:
        for control in controls:
            if control not in self.controls:
                raise ValueError(
                    f"{self.name} does not support the control '{control}'. "
                    f"It supports: {', '.join(self.controls)}."
                )
