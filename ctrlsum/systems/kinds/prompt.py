"""A pretrained model that is given the control only as a prompt to continue."""

from collections.abc import Mapping, Sequence

from ctrlsum.systems.base import System
from ctrlsum.systems.kind import SystemKind
from ctrlsum.systems.options import FOR_BEAM_SEARCH, SUMMARIZER, as_record, names_of


def options_of_model(model: str) -> Sequence[str]:
    from ctrlsum.systems.loading import is_encoder_decoder, require_pretrained

    require_pretrained(model, KIND.name)
    if is_encoder_decoder(model):
        return names_of(*FOR_BEAM_SEARCH)
    return ()


def load(model: str, options: Mapping[str, str]) -> System:
    from ctrlsum.neural.generation import Generator
    from ctrlsum.systems.baselines import Continuing, Plain
    from ctrlsum.systems.loading import backend_for, is_encoder_decoder, require_pretrained, steered

    require_pretrained(model, KIND.name)
    if not is_encoder_decoder(model):
        return Continuing(model)
    chosen = as_record(options)
    generator = Generator(model, backend_for(chosen))
    return steered(Plain(f"model:{model}", generator, prompted=True), chosen)


KIND = SystemKind(
    name="prompt",
    load=load,
    options=FOR_BEAM_SEARCH,
    takes_model=True,
    default_model=SUMMARIZER,
    options_of_model=options_of_model,
    needs_models=True,
)
