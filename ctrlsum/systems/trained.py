"""Loading a model that was trained here, as the system that suits its training method."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from ctrlsum.control.keywords import Thresholds
from ctrlsum.neural import devices
from ctrlsum.neural.generation import Generator
from ctrlsum.neural.pplm import Pplm, Steering
from ctrlsum.neural.tagger import Tagger
from ctrlsum.systems.base import Options, System
from ctrlsum.systems.baselines import Coded
from ctrlsum.systems.keyworded import Keyworded
from ctrlsum.systems.kind import Option
from ctrlsum.systems.loading import backend_for, steered
from ctrlsum.systems.options import BEAMS, FOR_BEAM_SEARCH, FOR_KEYWORDS, LONG, names_of
from ctrlsum.systems.topical import Attending, Prompted, Steered
from ctrlsum.training import METHODS, TOPIC_METHODS
from ctrlsum.training.card import Card


def options_of(folder: str) -> tuple[str, ...]:
    """The options that change what this model writes. Only its card is read, and no weights."""
    method = Card.load(Path(folder)).recipe.method
    return names_of(*_LOADERS[method].options)


def load(folder: str, options: Options) -> System:
    card = Card.load(Path(folder))
    if options.beams:
        card = replace(card, recipe=replace(card.recipe, beams=int(options.beams)))
    return _LOADERS[card.recipe.method].load(Path(folder), card, options)


def tagger_in(folder: Path, card: Card) -> tuple[Thresholds, Tagger]:
    if not card.thresholds:
        raise ValueError(f"{folder} has no tagger: it was not trained with keywords.")
    tagger = Tagger(str(folder / "tagger"), card.recipe.tagger_window)
    tagger.model.to(devices.chosen().name)
    return card.thresholds, tagger


def _name(card: Card) -> str:
    """What stands for the model in signatures."""
    recipe = card.recipe
    backbone = recipe.backbone if recipe.pretrained else f"{recipe.backbone} from scratch"
    return f"model:{backbone}|trained:{recipe.method},{card.digest[:12]}"


def _generator(folder: Path, card: Card, options: Options) -> Generator:
    weights = str(folder / "summarizer")
    return Generator(weights, backend_for(options), source_tokens=card.recipe.source_tokens)


def _load_keyworded(folder: Path, card: Card, options: Options) -> System:
    generator = _generator(folder, card, options)
    thresholds, tagger = tagger_in(folder, card)
    options = replace(options, beams=str(card.recipe.beams))
    name = f"system:CTRLsum|{_name(card)}"
    return steered(Keyworded(name, generator, card.lengths, thresholds, tagger, options), options)


def _load_coded(folder: Path, card: Card, options: Options) -> System:
    focus = options.long != "truncate"
    return steered(Coded(_name(card), _generator(folder, card, options), card, focus=focus), options)


def _load_prompted(folder: Path, card: Card, options: Options) -> System:
    focus = card.recipe.focus
    if options.long:
        focus = options.long == "focus"
    return steered(Prompted(_name(card), _generator(folder, card, options), card, focus=focus), options)


def _load_pplm(folder: Path, card: Card, options: Options) -> System:
    model = Pplm(str(folder / "summarizer"), card.recipe.source_tokens, Steering())
    return Steered(_name(card), model, card.topics)


def _load_cats(folder: Path, card: Card, options: Options) -> System:
    return Attending(_name(card), folder / "summarizer", card)


@dataclass(frozen=True)
class _Loader:
    load: Callable[[Path, Card, Options], System]
    options: tuple[Option, ...]


# By training method. Each line overrides those above it.
_LOADERS = {
    **dict.fromkeys(METHODS, _Loader(_load_coded, (BEAMS, LONG, *FOR_BEAM_SEARCH))),
    **dict.fromkeys(TOPIC_METHODS, _Loader(_load_prompted, (BEAMS, LONG, *FOR_BEAM_SEARCH))),
    "keywords": _Loader(_load_keyworded, (*FOR_KEYWORDS, *FOR_BEAM_SEARCH)),
    "pplm": _Loader(_load_pplm, ()),
    "cats": _Loader(_load_cats, (BEAMS,)),
}
