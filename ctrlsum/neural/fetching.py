"""Saying which model is about to be downloaded, and what for."""

import logging
from pathlib import Path

from huggingface_hub import try_to_load_from_cache
from huggingface_hub.errors import HFValidationError

logger = logging.getLogger(__name__)


def announce(model: str, purpose: str) -> None:
    """Call this before loading a model. It raises OSError for the name of a folder that is missing."""
    if Path(model).is_dir():
        return
    try:
        is_cached = try_to_load_from_cache(model, "config.json") is not None
    except HFValidationError:
        raise OSError(f"There is no folder '{model}', and no model on the hub can have that name.") from None
    if not is_cached:
        logger.warning("Downloading %s from the Hugging Face Hub, %s. This happens once.", model, purpose)
