"""PPLM on a pretrained language model, steered towards the control's words."""

from collections.abc import Mapping

from ctrlsum.systems.base import System
from ctrlsum.systems.kind import SystemKind


def load(model: str, options: Mapping[str, str]) -> System:
    from ctrlsum.neural.pplm import Pplm, Steering
    from ctrlsum.systems.loading import require_pretrained
    from ctrlsum.systems.topical import Steered

    require_pretrained(model, KIND.name)
    return Steered(f"model:{model}", Pplm(model, 1024, Steering()))


KIND = SystemKind(
    name="pplm",
    load=load,
    takes_model=True,
    default_model="openai-community/gpt2",
    needs_models=True,
)
