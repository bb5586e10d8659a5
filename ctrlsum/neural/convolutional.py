"""The convolutional sequence-to-sequence model (Gehring et al., 2017), as a transformers model.

Importing this module registers it, so transformers trains, saves, loads and searches it as it does BART.
"""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoConfig, AutoModelForSeq2SeqLM, GenerationMixin, PretrainedConfig, PreTrainedModel
from transformers.modeling_outputs import BaseModelOutput, Seq2SeqLMOutput

# In the order of their ids.
SPECIAL_TOKENS = {"pad_token": "<pad>", "eos_token": "</s>"}
PADDING = 0
END = 1
IGNORED = -100
# A sum of two terms is multiplied by this, so that it has the variance of one.
KEEP_VARIANCE = math.sqrt(0.5)


class ConvolutionalConfig(PretrainedConfig):
    model_type = "convs2s"

    def __init__(
        self,
        vocab_size: int = 30_000,
        embedding_size: int = 340,
        hidden_size: int = 512,
        num_hidden_layers: int = 8,
        kernel_width: int = 3,
        dropout: float = 0.2,
        max_position_embeddings: int = 1024,
        **others: Any,
    ) -> None:
        self.vocab_size = vocab_size
        self.embedding_size = embedding_size
        self.hidden_size = hidden_size
        self.num_hidden_layers = num_hidden_layers
        self.kernel_width = kernel_width
        self.dropout = dropout
        self.max_position_embeddings = max_position_embeddings
        tokens = {"pad_token_id": PADDING, "eos_token_id": END, "decoder_start_token_id": END}
        super().__init__(**others | tokens | {"is_encoder_decoder": True})


class Projection(nn.Linear):
    """A linear layer with weight normalisation: each row's length is learnt apart from its direction."""

    def __init__(self, inputs: int, outputs: int, variance: float = 1.0) -> None:
        super().__init__(inputs, outputs)
        # How much the untrained layer multiplies its input's variance by.
        self.variance = variance
        self.length = nn.Parameter(torch.empty(outputs, 1))

    def forward(self, states: Tensor) -> Tensor:
        weight = self.weight * (self.length / self.weight.norm(dim=1, keepdim=True))
        return functional.linear(states, weight, self.bias)


class GatedConvolution(nn.Module):
    """A convolution and a gated linear unit. A `causal` one sees no later position."""

    def __init__(self, config: ConvolutionalConfig, *, causal: bool) -> None:
        super().__init__()
        self.width = config.kernel_width
        self.before = self.width - 1 if causal else self.width // 2
        self.dropout = nn.Dropout(config.dropout)
        # The gate lets a quarter of the variance through, and dropout adds to it.
        variance = 4 * (1 - config.dropout)
        self.kernel = Projection(self.width * config.hidden_size, 2 * config.hidden_size, variance)

    def forward(self, states: Tensor) -> Tensor:
        padded = functional.pad(self.dropout(states), (0, 0, self.before, self.width - 1 - self.before))
        windows = [padded[:, start : start + states.shape[1]] for start in range(self.width)]
        return functional.glu(self.kernel(torch.cat(windows, dim=-1)))


class Attention(nn.Module):
    """One step of multi-step attention. Each of the decoder's layers has its own."""

    def __init__(self, config: ConvolutionalConfig) -> None:
        super().__init__()
        self.inward = Projection(config.hidden_size, config.embedding_size)
        self.outward = Projection(config.embedding_size, config.hidden_size)

    def forward(self, states: Tensor, written: Tensor, source: Tensor, mask: Tensor) -> Tensor:
        keys, values = source.chunk(2, dim=-1)
        queries = (self.inward(states) + written) * KEEP_VARIANCE
        scores = (queries @ keys.transpose(1, 2)).masked_fill(mask[:, None] == 0, -math.inf)
        # A mean of m values has 1/m of their variance.
        scale = mask.sum(dim=1).sqrt()[:, None, None].to(values.dtype)
        return self.outward(scores.softmax(dim=-1) @ values * scale)


class Stack(nn.Module):
    """What the encoder and the decoder both have: positions, and convolutions between two projections."""

    def __init__(self, config: ConvolutionalConfig, *, causal: bool) -> None:
        super().__init__()
        self.positions = nn.Embedding(config.max_position_embeddings, config.embedding_size)
        self.dropout = nn.Dropout(config.dropout)
        self.inward = Projection(config.embedding_size, config.hidden_size, 1 - config.dropout)
        self.convolutions = nn.ModuleList(
            GatedConvolution(config, causal=causal) for _ in range(config.num_hidden_layers)
        )
        self.outward = Projection(config.hidden_size, config.embedding_size)

    def with_positions(self, tokens: Tensor) -> Tensor:
        places = torch.arange(tokens.shape[1], device=tokens.device)
        # A summary may be asked to go on for longer than there are positions.
        return self.dropout(tokens + self.positions(places.clamp(max=self.positions.num_embeddings - 1)))


class Encoder(Stack):
    """Its output has each position's key and value side by side. It owns the one table of tokens."""

    main_input_name = "input_ids"

    def __init__(self, config: ConvolutionalConfig) -> None:
        super().__init__(config, causal=False)
        self.tokens = nn.Embedding(config.vocab_size, config.embedding_size)

    def forward(self, input_ids: Tensor, attention_mask: Tensor | None = None, **_: Any) -> BaseModelOutput:
        if attention_mask is None:
            attention_mask = input_ids != PADDING
        embedded = self.with_positions(self.tokens(input_ids))
        states = self.inward(embedded)
        for convolution in self.convolutions:
            states = (states + convolution(states * attention_mask[..., None])) * KEEP_VARIANCE
        keys = self.outward(states)
        if self.training:
            # Every attention step sends a gradient back here, so each is given only its share.
            share = 1 / len(self.convolutions)
            keys = share * keys + (1 - share) * keys.detach()
        values = (keys + embedded) * KEEP_VARIANCE
        source: Any = torch.cat([keys, values], dim=-1)
        return BaseModelOutput(last_hidden_state=source)


class Decoder(Stack):
    def __init__(self, config: ConvolutionalConfig) -> None:
        super().__init__(config, causal=True)
        self.attentions = nn.ModuleList(Attention(config) for _ in self.convolutions)
        self.reach = config.kernel_width - 1

    def forward(self, tokens: Tensor, source: Tensor, mask: Tensor, keep: int) -> Tensor:
        """The states of the last `keep` positions. Each layer computes only those that they depend on."""
        written = self.with_positions(tokens)
        needed = keep + self.reach * len(self.convolutions)
        states = self.inward(written[:, -needed:])
        for convolution, attention in zip(self.convolutions, self.attentions, strict=True):
            needed -= self.reach
            gated = convolution(states)[:, -needed:]
            attended = (gated + attention(gated, written[:, -needed:], source, mask)) * KEEP_VARIANCE
            states = (states[:, -needed:] + attended) * KEEP_VARIANCE
        return self.dropout(self.outward(states))


class ConvolutionalSeq2Seq(PreTrainedModel, GenerationMixin):
    """The source, the summary and the output layer share their embeddings, which helps it to copy."""

    config_class = ConvolutionalConfig

    def __init__(self, config: ConvolutionalConfig) -> None:
        super().__init__(config)
        self.encoder = Encoder(config)
        self.decoder = Decoder(config)
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.Embedding):
            nn.init.normal_(module.weight, std=0.1)
        elif isinstance(module, Projection):
            nn.init.normal_(module.weight, std=math.sqrt(module.variance / module.in_features))
            nn.init.constant_(module.length, math.sqrt(module.variance))
            nn.init.zeros_(module.bias)

    def get_input_embeddings(self) -> nn.Embedding:
        return self.encoder.tokens

    def prepare_decoder_input_ids_from_labels(self, labels: Tensor) -> Tensor:
        shifted = functional.pad(labels[:, :-1], (1, 0), value=END)
        return shifted.masked_fill(shifted == IGNORED, PADDING)

    @classmethod
    def _supports_default_dynamic_cache(cls) -> bool:
        return False

    def prepare_inputs_for_generation(self, input_ids: Tensor, *_: Any, **given: Any) -> dict[str, Any]:
        """Nothing is cached between steps, because the next token depends on only the last few."""
        source = {name: given.get(name) for name in ("encoder_outputs", "attention_mask")}
        return source | {"decoder_input_ids": input_ids, "logits_to_keep": 1}

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        decoder_input_ids: Tensor | None = None,
        encoder_outputs: BaseModelOutput | None = None,
        labels: Tensor | None = None,
        logits_to_keep: int = 0,
        return_dict: bool = True,
    ) -> Seq2SeqLMOutput:
        if decoder_input_ids is None:
            if labels is None:
                raise ValueError("The decoder needs 'decoder_input_ids' or 'labels'.")
            decoder_input_ids = self.prepare_decoder_input_ids_from_labels(labels)
        source = (encoder_outputs or self.encoder(input_ids, attention_mask))[0]
        if attention_mask is None:
            attention_mask = source.new_ones(source.shape[:2])
        keep = logits_to_keep or decoder_input_ids.shape[1]
        states = self.decoder(self.encoder.tokens(decoder_input_ids), source, attention_mask, keep)
        logits: Any = functional.linear(states, self.encoder.tokens.weight)
        loss: Any = None
        if labels is not None:
            loss = functional.cross_entropy(logits.flatten(0, 1), labels.flatten(), ignore_index=IGNORED)
        return Seq2SeqLMOutput(loss=loss, logits=logits)


AutoConfig.register(ConvolutionalConfig.model_type, ConvolutionalConfig)
AutoModelForSeq2SeqLM.register(ConvolutionalConfig, ConvolutionalSeq2Seq)
