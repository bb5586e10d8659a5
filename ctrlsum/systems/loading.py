"""The systems that need torch."""

from pathlib import Path

from transformers import AutoConfig

from ctrlsum.control.keywords import Thresholds
from ctrlsum.control.request import BUCKET_STARTS
from ctrlsum.neural.generation import Generator
from ctrlsum.neural.tagger import Tagger
from ctrlsum.systems.base import Options, System
from ctrlsum.systems.baselines import Coded, Continuing, Plain
from ctrlsum.systems.default import Default
from ctrlsum.systems.keyworded import Keyworded
from ctrlsum.training import card as cards
from ctrlsum.training.card import Card, Lengths

# For weights that come without their training data's: about one keyword to 2.5 words, as in CNN/DailyMail.
NEWS_LENGTHS = Lengths(BUCKET_STARTS, (9, 15, 21, 28, 36))


def load_model(kind: str, model: str, options: Options) -> System:
    if Path(model, cards.NAME).is_file():
        if kind in ("default", "prompt"):
            raise ValueError(f"{model} was trained here, so name it without '{kind}:'.")
        return _trained(Path(model), options)
    if kind == "default":
        return Default(model, options.backend)
    if kind == "ctrlsum":
        generator = Generator(model, options.backend, bos=False)
        if not options.tagger:
            name = f"system:CTRLsum|model:{model}|tagger:none (salient words)"
            return Keyworded(name, generator, NEWS_LENGTHS, Thresholds(), None, options)
        card = Card.load(Path(options.tagger))
        name = f"system:CTRLsum|model:{model}|tagger:{card.digest[:12]}"
        return Keyworded(name, generator, card.lengths, *_tagger(Path(options.tagger), card), options)
    if kind == "prompt" and not AutoConfig.from_pretrained(model).is_encoder_decoder:
        return Continuing(model)
    return Plain(f"model:{model}", Generator(model, options.backend), prompted=kind == "prompt")


def _trained(folder: Path, options: Options) -> System:
    card = Card.load(folder)
    recipe = card.recipe
    generator = Generator(str(folder / "summarizer"), options.backend, source_tokens=recipe.source_tokens)
    backbone = recipe.backbone if recipe.pretrained else f"{recipe.backbone} from scratch"
    name = f"model:{backbone}|trained:{recipe.method},{card.digest[:12]}"
    if recipe.method != "keywords":
        return Coded(name, generator, card, focus=options.long == "focus")
    return Keyworded(f"system:CTRLsum|{name}", generator, card.lengths, *_tagger(folder, card), options)


def _tagger(folder: Path, card: Card) -> tuple[Thresholds, Tagger]:
    if not card.thresholds:
        raise ValueError(f"{folder} has no tagger: it was not trained with keywords.")
    return card.thresholds, Tagger(str(folder / "tagger"), card.recipe.tagger_window)
