"""Training summarizers and the keyword tagger. Only the child that `launch` runs loads a model."""

from ctrlsum.training.card import Card
from ctrlsum.training.examples import Example
from ctrlsum.training.launch import Progress, TrainingError, launch, prepare
from ctrlsum.training.recipe import METHODS, PRESETS, TOPIC_METHODS, Recipe, preset

__all__ = [
    "METHODS",
    "PRESETS",
    "TOPIC_METHODS",
    "Card",
    "Example",
    "Progress",
    "Recipe",
    "TrainingError",
    "launch",
    "prepare",
    "preset",
]
