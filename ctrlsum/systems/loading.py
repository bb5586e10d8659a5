"""The systems that need torch."""

from dataclasses import replace
from pathlib import Path

from transformers import AutoConfig

from ctrlsum.control.keywords import Thresholds
from ctrlsum.control.request import BUCKET_STARTS
from ctrlsum.neural.generation import Generator, seq2seq_config
from ctrlsum.neural.pplm import Pplm, Steering
from ctrlsum.neural.tagger import Tagger
from ctrlsum.systems.base import Options, System
from ctrlsum.systems.baselines import Coded, Continuing, Plain
from ctrlsum.systems.default import Default
from ctrlsum.systems.keyworded import Keyworded
from ctrlsum.systems.reader import Reader
from ctrlsum.systems.topical import Attending, Prompted, Steered
from ctrlsum.training import TOPIC_METHODS
from ctrlsum.training import card as cards
from ctrlsum.training.card import Card, Lengths

# For weights that come without their training data's: about one keyword to 2.5 words, as in CNN/DailyMail.
NEWS_LENGTHS = Lengths(BUCKET_STARTS, (9, 15, 21, 28, 36))

KEYWORDED_OPTIONS = ("guide", "long", "search", "beams")


def options_used(kind: str, model: str) -> tuple[str, ...]:
    """The options that change what this model writes. It is known before any weights are loaded."""
    generating = ("backend", "steer")
    if Path(model, cards.NAME).is_file():
        method = Card.load(Path(model)).recipe.method
        by_method = {"pplm": (), "cats": ("beams",), "keywords": (*KEYWORDED_OPTIONS, *generating)}
        return by_method.get(method, ("beams", "long", *generating))
    _require_model(model)
    if kind == "ctrlsum":
        return *KEYWORDED_OPTIONS, "tagger", *generating
    if kind == "default":
        return ("backend",)
    if kind == "pplm" or not AutoConfig.from_pretrained(model, trust_remote_code=False).is_encoder_decoder:
        return ()
    return generating


def load_model(kind: str, model: str, options: Options) -> System:
    if not int(options.steer):
        return _load(kind, model, options)
    if options.backend not in (None, "torch"):
        raise ValueError("'steer' runs in torch, so leave 'backend' out.")
    system = _load(kind, model, replace(options, backend="torch"))  # CTranslate2 takes no bias.
    if not isinstance(system, Reader) or kind == "default":
        raise ValueError("'steer' is for a model that generates by beam search, such as BART or T5.")
    system.steer = int(options.steer)
    return system


def _load(kind: str, model: str, options: Options) -> System:
    if Path(model, cards.NAME).is_file():
        if kind in ("default", "prompt", "pplm"):
            raise ValueError(f"{model} was trained here, so name it without '{kind}:'.")
        return _trained(Path(model), options)
    _require_model(model)
    if kind == "default":
        seq2seq_config(model)  # Refuses any other kind of model, even if no request turns out to need it.
        return Default(model, options.backend)
    if kind == "pplm":
        return Steered(f"model:{model}", Pplm(model, 1024, Steering()))
    if kind == "ctrlsum":
        generator = Generator(model, options.backend, bos=False)
        if not options.tagger:
            name = f"system:CTRLsum|model:{model}|tagger:none (salient words)"
            return Keyworded(name, generator, NEWS_LENGTHS, Thresholds(), None, options)
        card = Card.load(Path(options.tagger))
        name = f"system:CTRLsum|model:{model}|tagger:{card.digest[:12]}"
        return Keyworded(name, generator, card.lengths, *_tagger(Path(options.tagger), card), options)
    if kind == "prompt" and not AutoConfig.from_pretrained(model, trust_remote_code=False).is_encoder_decoder:
        return Continuing(model)
    return Plain(f"model:{model}", Generator(model, options.backend), prompted=kind == "prompt")


def _require_model(model: str) -> None:
    try:
        AutoConfig.from_pretrained(model, trust_remote_code=False)
    except OSError as error:
        raise OSError(
            f"Found no model '{model}': it is not a model's folder, and the hub has none by that name "
            "or cannot be reached."
        ) from error


def _trained(folder: Path, options: Options) -> System:
    card = Card.load(folder)
    recipe = replace(card.recipe, beams=int(options.beams or card.recipe.beams))
    card, weights = replace(card, recipe=recipe), folder / "summarizer"
    backbone = recipe.backbone if recipe.pretrained else f"{recipe.backbone} from scratch"
    name = f"model:{backbone}|trained:{recipe.method},{card.digest[:12]}"
    if recipe.method == "cats":
        return Attending(name, weights, card)
    if recipe.method == "pplm":
        return Steered(name, Pplm(str(weights), recipe.source_tokens, Steering()), card.topics)
    generator = Generator(str(weights), options.backend, source_tokens=recipe.source_tokens)
    if recipe.method in TOPIC_METHODS:
        return Prompted(
            name, generator, card, focus=options.long == "focus" if options.long else recipe.focus
        )
    if recipe.method != "keywords":
        return Coded(name, generator, card, focus=options.long != "truncate")
    options = replace(options, beams=str(recipe.beams))
    return Keyworded(f"system:CTRLsum|{name}", generator, card.lengths, *_tagger(folder, card), options)


def _tagger(folder: Path, card: Card) -> tuple[Thresholds, Tagger]:
    if not card.thresholds:
        raise ValueError(f"{folder} has no tagger: it was not trained with keywords.")
    return card.thresholds, Tagger(str(folder / "tagger"), card.recipe.tagger_window)
