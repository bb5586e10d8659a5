"""The default system's variant for topics, which rewrites the sentences that the default system extracts."""

from collections.abc import Mapping

from ctrlsum.systems.base import System
from ctrlsum.systems.kind import SystemKind
from ctrlsum.systems.options import BACKEND, SUMMARIZER, as_record


def load(model: str, options: Mapping[str, str]) -> System:
    from ctrlsum.neural.generation import seq2seq_config
    from ctrlsum.systems.abstractive import Abstractive
    from ctrlsum.systems.loading import require_pretrained

    require_pretrained(model, KIND.name)
    seq2seq_config(model)
    return Abstractive(model, as_record(options).backend)


KIND = SystemKind(
    name="abstractive",
    load=load,
    menu={"abstractive": "Abstractive: rewrites a topic's sentences, untrained"},
    controls=("topic",),
    options=(BACKEND,),
    takes_model=True,
    default_model=SUMMARIZER,
    needs_models=True,
)
