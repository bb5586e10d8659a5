"""What the kinds of neural system share in loading a model. Importing this module loads torch."""

from dataclasses import asdict
from pathlib import Path
from typing import TypeVar

from transformers import AutoConfig

from ctrlsum.neural.fetching import announce
from ctrlsum.systems.base import Options, System
from ctrlsum.systems.catalogue import SYSTEM_KINDS
from ctrlsum.systems.kinds import any_model
from ctrlsum.systems.kinds.chat import hint_for
from ctrlsum.systems.kinds.released import NEWS_LENGTHS as NEWS_LENGTHS  # Defined here in release 0.1.
from ctrlsum.systems.reader import Reader
from ctrlsum.training import card

AnyReader = TypeVar("AnyReader", bound=Reader)


def is_trained_here(model: str) -> bool:
    return Path(model, card.NAME).is_file()


def require_model(model: str) -> None:
    try:
        announce(model, "to summarize")
        AutoConfig.from_pretrained(model, trust_remote_code=False)
    except OSError as error:
        raise OSError(
            f"Found no model '{model}': it is not a model's folder, and the hub has none by that name "
            f"or cannot be reached.{hint_for(model)}"
        ) from error


def require_pretrained(model: str, kind: str) -> None:
    """Refuses a model that was trained here, because its own card says how it is to be run."""
    if is_trained_here(model):
        raise ValueError(f"{model} was trained here, so name it without '{kind}:'.")
    require_model(model)


def is_encoder_decoder(model: str) -> bool:
    require_model(model)
    return AutoConfig.from_pretrained(model, trust_remote_code=False).is_encoder_decoder


def backend_for(options: Options) -> str | None:
    """Steering needs torch, because CTranslate2 cannot add a bias to a word's probability."""
    if not int(options.steer):
        return options.backend
    if options.backend not in (None, "fast", "torch"):
        raise ValueError("'steer' runs in torch, so leave 'backend' out.")
    return "torch"


def steered(system: AnyReader, options: Options) -> AnyReader:
    system.steer = int(options.steer)
    return system


def load_model(kind: str, model: str, options: Options) -> System:
    """Loads what `ctrlsum.systems.names.parse` returns. It is kept for programs written for release 0.1."""
    return SYSTEM_KINDS.named(kind or any_model.KIND.name).load(model, asdict(options))
