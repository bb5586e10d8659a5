"""CTRLsum weights that were trained elsewhere, in the input format of the paper's released models."""

from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath

from ctrlsum.control.keywords import Thresholds
from ctrlsum.control.request import BUCKET_STARTS
from ctrlsum.systems.base import System
from ctrlsum.systems.kind import SystemKind
from ctrlsum.systems.options import FOR_BEAM_SEARCH, FOR_KEYWORDS, TAGGER, as_record, names_of
from ctrlsum.training.card import Card, Lengths

# These weights come without their training data's lengths. CNN/DailyMail has a keyword to about 2.5 words.
NEWS_LENGTHS = Lengths(BUCKET_STARTS, (9, 15, 21, 28, 36))


def recognises(model: str) -> bool:
    """Released weights, such as hyunwoongko/ctrlsum-cnndm, can be told only by their name."""
    return "ctrlsum" in PurePath(model).name.lower()


def max_tokens_of(model: str) -> int:
    """The paper lets its models for arXiv and BIGPATENT write longer summaries than the one for news."""
    name = PurePath(model).name.lower()
    return 256 if "arxiv" in name or "patent" in name else 140


def options_of_model(model: str) -> Sequence[str]:
    from ctrlsum.systems import trained
    from ctrlsum.systems.loading import is_trained_here

    if is_trained_here(model):
        return trained.options_of(model)
    return names_of(*KIND.options)


def load(model: str, options: Mapping[str, str]) -> System:
    from ctrlsum.neural.generation import Generator
    from ctrlsum.systems import trained
    from ctrlsum.systems.keyworded import Keyworded
    from ctrlsum.systems.loading import backend_for, is_trained_here, require_model, steered

    chosen = as_record(options)
    if is_trained_here(model):
        return trained.load(model, chosen)
    require_model(model)
    generator = Generator(model, backend_for(chosen), bos=False)
    limit = max_tokens_of(model)
    if not chosen.tagger:
        name = f"system:CTRLsum|model:{model}|tagger:none (salient words)"
        return steered(Keyworded(name, generator, NEWS_LENGTHS, Thresholds(), None, chosen, limit), chosen)
    card = Card.load(Path(chosen.tagger))
    thresholds, tagger = trained.tagger_in(Path(chosen.tagger), card)
    name = f"system:CTRLsum|model:{model}|tagger:{card.digest[:12]}"
    return steered(Keyworded(name, generator, card.lengths, thresholds, tagger, chosen, limit), chosen)


KIND = SystemKind(
    name="ctrlsum",
    load=load,
    options=(*FOR_KEYWORDS, TAGGER, *FOR_BEAM_SEARCH),
    takes_model=True,
    recognises=recognises,
    options_of_model=options_of_model,
    needs_models=True,
)
