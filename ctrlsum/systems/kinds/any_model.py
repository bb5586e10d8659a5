"""A model that is named with no kind: one trained here, or a plain summarizer that ignores the control."""

from collections.abc import Mapping, Sequence

from ctrlsum.systems.base import System
from ctrlsum.systems.kind import SystemKind
from ctrlsum.systems.options import FOR_BEAM_SEARCH, FOR_KEYWORDS, SUMMARIZER, TAGGER, as_record, names_of


def options_of_model(model: str) -> Sequence[str]:
    from ctrlsum.systems import trained
    from ctrlsum.systems.loading import is_encoder_decoder, is_trained_here

    if is_trained_here(model):
        return trained.options_of(model)
    if is_encoder_decoder(model):
        return names_of(*FOR_BEAM_SEARCH)
    return ()


def load(model: str, options: Mapping[str, str]) -> System:
    from ctrlsum.neural.generation import Generator
    from ctrlsum.systems import trained
    from ctrlsum.systems.baselines import Plain
    from ctrlsum.systems.loading import backend_for, is_trained_here, require_model, steered

    chosen = as_record(options)
    if is_trained_here(model):
        return trained.load(model, chosen)
    require_model(model)
    return steered(Plain(f"model:{model}", Generator(model, backend_for(chosen))), chosen)


KIND = SystemKind(
    name="model",
    load=load,
    menu={SUMMARIZER: "BART: ignores the control"},
    options=(*FOR_KEYWORDS, TAGGER, *FOR_BEAM_SEARCH),
    takes_model=True,
    options_of_model=options_of_model,
    needs_models=True,
)
