"""Every setting of a training run."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

# The training methods, which differ in what the model is given before the article.
METHODS = {
    "keywords": "CTRLsum: keywords, with a tagger",
    "plain": "Plain: no control",
    "length_code": "LengthCode: the length bucket",
    "entity_code": "EntityCode: the reference's names",
}
# These learn from topic-focused summaries.
TOPIC_METHODS = {
    "topic_words": "Topic words",
    "topic_phrases": "Topic phrases",
    "topic_sentence": "Topic sentence",
    "topic_id": "Topic id",
    "no_prompt": "No prompt",
    "highlights": "Generic highlights",
    "pplm": "PPLM",
    "cats": "CATS",
}
METHODS |= {name: f"NEWTS: {label}" for name, label in TOPIC_METHODS.items()}
_LEAST: dict[str, float] = {
    "warmup": 0,
    "seed": 0,
    "label_smoothing": 0,
    "weight_decay": 0,
    "clip": 0,
    "share": 0.001,
    "folds": 2,
}
_MOST = {"label_smoothing": 0.9, "rate": 1, "tagger_rate": 1, "seed": 2**31 - 1, "batch": 4096}
_MOST |= {"tagger_batch": 4096, "source_tokens": 16_384, "target_tokens": 4096, "tagger_window": 4096}
_MOST |= {"share": 1, "beams": 16, "folds": 10}


@dataclass(frozen=True)
class ConvolutionalSize:
    """A convolutional seq2seq. `layers` is the number in each of the encoder and the decoder."""

    layers: int
    hidden: int
    embedding: int
    vocabulary: int
    # What it changes in a preset, whose settings are for a model that has been pretrained.
    settings: Mapping[str, Any]


# The backbones that are built here, with random weights and a vocabulary learnt from the examples.
CONVOLUTIONAL = {
    "convs2s": ConvolutionalSize(8, 512, 340, 30_000, {"rate": 5e-4, "layer_dropout": True}),
    "convs2s-small": ConvolutionalSize(3, 192, 192, 4000, {"rate": 2e-3, "steps": 3000, "warmup": 100}),
}


def _least(setting: str) -> float:
    if setting.endswith("rate"):
        return 1e-9
    if setting.endswith(("tokens", "window")):
        return 32
    return _LEAST.get(setting, 1)


def _parsed(setting: str, text: str, kind: Any) -> Any:
    """A setting's value, as the type that its field has."""
    try:
        if kind is bool:
            return {"true": True, "false": False}[text.lower()]
        return kind(text)
    except (KeyError, ValueError):
        wanted = {bool: "true or false", int: "a whole number"}.get(kind, "a number")
        raise ValueError(f"'{setting}' must be {wanted}, not {text!r}.") from None


@dataclass(frozen=True)
class Recipe:
    """The settings of a training run. The defaults are the CTRLsum paper's for news."""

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
    # The share of the training articles to use.
    share: float = 1.0
    beams: int = 4
    # Candidates, such as "1,2,3", to choose `epochs` and `beams` from by cross-validation.
    try_epochs: str = ""
    try_beams: str = ""
    folds: int = 3
    seed: int = 0

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise ValueError(f"'method' is {self.method!r}. Choose from: {', '.join(METHODS)}.")
        if self.backbone in CONVOLUTIONAL:
            if self.method == "pplm":
                raise ValueError(f"PPLM steers a language model such as GPT-2, and not {self.backbone}.")
            object.__setattr__(self, "pretrained", False)  # There are no pretrained weights to start from.
        for name, value in vars(self).items():
            if type(value) in (int, float):
                least = _least(name)
                most = _MOST.get(name, 10**7)
                if not least <= value <= most:
                    raise ValueError(f"'{name}' must be from {least:,} to {most:,}, not {value}.")
        for name, most in (("epochs", 1000), ("beams", 16)):
            parts = getattr(self, f"try_{name}").replace(",", " ").split()
            valid = all(part.isdecimal() and len(part) < 5 and 0 < int(part) <= most for part in parts)
            if len(parts) > 8 or not valid:
                raise ValueError(f"'try_{name}' takes up to eight whole numbers from 1 to {most:,}.")

    @property
    def topic_prompt(self) -> str:
        """The form of the topic prompt: "words", "phrases", "sentence", "id", or empty if there is none."""
        return self.method.removeprefix("topic_") if self.method.startswith("topic_") else ""

    def candidates(self, name: str) -> list[int]:
        """The values of "epochs" or "beams" to cross-validate, or else the one value that is set."""
        listed = getattr(self, f"try_{name}").replace(",", " ").split()
        if not listed:
            return [getattr(self, name)]
        return sorted({int(value) for value in listed})

    def changed(self, settings: Iterable[str]) -> Self:
        """A copy with these settings, each written as NAME=VALUE.

        A change to a convolutional backbone brings that backbone's settings, except for those given here.
        """
        kinds = {field.name: field.type for field in fields(self)}
        changes = {}
        for setting in settings:
            name, _, text = setting.partition("=")
            name = name.strip().lower().replace("-", "_")
            if name not in kinds:
                raise ValueError(f"There is no setting '{name}'. Choose from: {', '.join(kinds)}.")
            changes[name] = _parsed(name, text.strip(), kinds[name])
        backbone = changes.get("backbone", self.backbone)
        if backbone in CONVOLUTIONAL and backbone != self.backbone:
            changes = {**CONVOLUTIONAL[backbone].settings, **changes}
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
# NEWTS gives few of its settings: those of "paper" are ours, with its base model and three epochs.
_TOPICAL: dict[str, dict[str, Any]] = {
    "quick": {"backbone": "google-t5/t5-small", "epochs": 2, "rate": 5e-4, "source_tokens": 320},
    "paper": {"backbone": "facebook/bart-base", "epochs": 3, "batch": 8, "clip": 1.0},
}
# Further changes for the two methods that are not sequence-to-sequence Transformers.
_OWN: dict[tuple[str, str], dict[str, Any]] = {
    ("quick", "pplm"): {"backbone": "openai-community/gpt2", "rate": 1e-4, "steps": 30, "source_tokens": 256},
    ("paper", "pplm"): {"backbone": "openai-community/gpt2", "source_tokens": 768},
    ("quick", "cats"): {"epochs": 8, "steps": 600, "source_tokens": 400},
    ("paper", "cats"): {"epochs": 30, "source_tokens": 400},
}


def preset(name: str, method: str = "keywords") -> Recipe:
    """One of `PRESETS`, as it suits this method."""
    recipe = replace(PRESETS[name], method=method)
    if method in TOPIC_METHODS:
        topical: dict[str, Any] = {
            "target_tokens": 128,
            "focus": False,
            "partial_targets": False,
            "label_smoothing": 0.0,
        }
        recipe = replace(recipe, **topical | _TOPICAL[name] | _OWN.get((name, method), {}))
    if method == "cats":
        recipe = replace(recipe, backbone="BiLSTM", pretrained=False, rate=3e-3, layer_dropout=True)
    return recipe
