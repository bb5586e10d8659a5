"""The default system, which follows every control with pretrained models and no training."""

from collections.abc import Mapping

from ctrlsum.systems.base import System
from ctrlsum.systems.kind import SystemKind
from ctrlsum.systems.options import BACKEND, SUMMARIZER, as_record


def load(model: str, options: Mapping[str, str]) -> System:
    from ctrlsum.neural.generation import seq2seq_config
    from ctrlsum.systems.default import Default
    from ctrlsum.systems.loading import require_pretrained

    require_pretrained(model, KIND.name)
    seq2seq_config(model)  # Refuses any other kind of model, even if no request turns out to need it.
    return Default(model, as_record(options).backend)


KIND = SystemKind(
    name="default",
    load=load,
    menu={"default": "Default: every control, untrained"},
    options=(BACKEND,),
    takes_model=True,
    default_model=SUMMARIZER,
    needs_models=True,
)
