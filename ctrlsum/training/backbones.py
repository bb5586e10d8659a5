"""The model and tokenizer that a summarizer's training starts from."""

from itertools import chain
from typing import Any

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, PreTrainedTokenizerFast

from ctrlsum.neural.convolutional import END, SPECIAL_TOKENS, ConvolutionalConfig, ConvolutionalSeq2Seq
from ctrlsum.neural.generation import seq2seq_config
from ctrlsum.training.examples import Examples
from ctrlsum.training.recipe import CONVOLUTIONAL, Recipe

# The vocabulary is learnt from at most this many examples.
VOCABULARY_SAMPLE = 20_000


def require_backbone(recipe: Recipe) -> None:
    """Raises OSError or ValueError unless the backbone is a sequence-to-sequence model."""
    if recipe.backbone not in CONVOLUTIONAL:
        seq2seq_config(recipe.backbone)


def load_backbone(recipe: Recipe, examples: Examples) -> tuple[Any, Any]:
    """The model and its tokenizer."""
    if recipe.backbone in CONVOLUTIONAL:
        return _convolutional(recipe, examples)
    config = seq2seq_config(recipe.backbone)
    tokenizer = AutoTokenizer.from_pretrained(recipe.backbone, trust_remote_code=False)
    if not recipe.pretrained:
        return AutoModelForSeq2SeqLM.from_config(config, trust_remote_code=False), tokenizer
    model = AutoModelForSeq2SeqLM.from_pretrained(
        recipe.backbone, trust_remote_code=False, dtype=torch.float32
    )
    return model, tokenizer


def _convolutional(recipe: Recipe, examples: Examples) -> tuple[Any, Any]:
    size = CONVOLUTIONAL[recipe.backbone]
    tokenizer = _learn_tokenizer(examples, size.vocabulary)
    config = ConvolutionalConfig(
        vocab_size=len(tokenizer),
        embedding_size=size.embedding,
        hidden_size=size.hidden,
        num_hidden_layers=size.layers,
        max_position_embeddings=max(recipe.source_tokens, recipe.target_tokens, 256),
    )
    return ConvolutionalSeq2Seq(config), tokenizer


def _learn_tokenizer(examples: Examples, size: int) -> Any:
    """Byte-pair encoding. The same examples always give the same one, so a resumed run can learn it again."""
    texts = chain.from_iterable((each.article, each.reference) for each in examples.sample(VOCABULARY_SAMPLE))
    encoding = Tokenizer(models.BPE())
    encoding.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    encoding.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=size,
        min_frequency=2,
        special_tokens=list(SPECIAL_TOKENS.values()),
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    encoding.train_from_iterator(texts, trainer)
    end = SPECIAL_TOKENS["eos_token"]
    encoding.post_processor = processors.TemplateProcessing(f"$A {end}", special_tokens=[(end, END)])
    return PreTrainedTokenizerFast(
        tokenizer_object=encoding,
        model_input_names=["input_ids", "attention_mask"],
        **SPECIAL_TOKENS,
    )
