"""Every setting of a training run."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Any, Self

# What stands before the article.
METHODS = {
    "keywords": "CTRLsum: keywords, with a tagger",
    "plain": "Plain: no control",
    "length_code": "LengthCode: the length bucket",
    "entity_code": "EntityCode: the reference's names",
}
_LEAST: dict[str, float] = {"warmup": 0, "seed": 0, "label_smoothing": 0, "weight_decay": 0, "clip": 0}
_MOST = {"label_smoothing": 0.9, "rate": 1, "tagger_rate": 1, "seed": 2**31 - 1, "batch": 4096}
_MOST |= {"tagger_batch": 4096, "source_tokens": 16_384, "target_tokens": 4096, "tagger_window": 4096}


@dataclass(frozen=True)
class Recipe:
    """The defaults are the CTRLsum paper's for news."""

    method: str = "keywords"
    backbone: str = "facebook/bart-large"
    # False takes only the backbone's architecture and vocabulary.
    pretrained: bool = True
    # Training ends after `steps` batches or `epochs` passes, whichever is sooner.
    steps: int = 20_000
    epochs: int = 30
    batch: int = 64
    # At most this many go through a device at once; gradients are summed to make up the batch.
    device_batch: int = 4
    rate: float = 3e-5
    warmup: int = 500
    label_smoothing: float = 0.1
    weight_decay: float = 0.01
    clip: float = 0.1
    source_tokens: int = 1024
    target_tokens: int = 256
    # An article that is too long is cut down to the sentences that matter, and not at its end.
    focus: bool = False
    # Half the targets are some sentences of the reference, with only their keywords.
    partial_targets: bool = False
    train_embeddings: bool = True
    # The models' own dropout. A short run cannot overfit, and on a CPU it takes a fifth of a step.
    layer_dropout: bool = True
    tagger: str = "google-bert/bert-large-cased"
    tagger_steps: int = 20_000
    tagger_batch: int = 128
    tagger_rate: float = 5e-5
    tagger_window: int = 512
    seed: int = 0

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise ValueError(f"'method' is {self.method!r}. Choose from: {', '.join(METHODS)}.")
        for name, value in vars(self).items():
            if type(value) in (int, float):
                least = _LEAST.get(name, 32 if name.endswith(("tokens", "window")) else 1)
                least, most = (1e-9 if name.endswith("rate") else least), _MOST.get(name, 10**7)
                if not least <= value <= most:
                    raise ValueError(f"'{name}' must be from {least:,} to {most:,}, not {value}.")

    def changed(self, settings: Iterable[str]) -> Self:
        """With settings written as NAME=VALUE."""
        kinds = {field.name: field.type for field in fields(self)}
        changes: dict[str, Any] = {}
        for setting in settings:
            name, _, text = (part.strip() for part in setting.partition("="))
            if (kind := kinds.get(name := name.lower().replace("-", "_"))) is None:
                raise ValueError(f"There is no setting '{name}'. Choose from: {', '.join(kinds)}.")
            try:
                changes[name] = {"true": True, "false": False}[text.lower()] if kind is bool else kind(text)  # type: ignore[operator]
            except (KeyError, ValueError):
                wanted = {bool: "true or false", int: "a whole number"}.get(kind, "a number")  # type: ignore[arg-type]
                raise ValueError(f"'{name}' must be {wanted}, not {text!r}.") from None
        return replace(self, **changes)

    def for_tagger(self) -> Self:
        return replace(
            self,
            steps=self.tagger_steps,
            batch=self.tagger_batch,
            rate=self.tagger_rate,
            label_smoothing=0.0,
            clip=1.0,
        )

    def steps_for(self, examples: int) -> int:
        return min(self.steps, self.epochs * math.ceil(examples / self.batch))


PRESETS = {
    "quick": Recipe(
        backbone="facebook/bart-base",
        steps=230,
        epochs=5,
        batch=8,
        device_batch=8,
        rate=1e-4,
        warmup=20,
        clip=1.0,
        source_tokens=176,
        target_tokens=96,
        focus=True,
        partial_targets=True,
        train_embeddings=False,
        layer_dropout=False,
        tagger="sentence-transformers/all-MiniLM-L6-v2",
        tagger_steps=160,
        tagger_batch=8,
        tagger_rate=2e-4,
        tagger_window=256,
    ),
    "paper": Recipe(),
}
