"""An instruct model that runs on this machine, as a backend for `ctrlsum.chat`."""

from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from ctrlsum.chat.calls import Call, ChatError, ChatModel, Reply
from ctrlsum.chat.replies import reply_to
from ctrlsum.neural import devices
from ctrlsum.neural.fetching import announce


class Instruct:
    def __init__(self, name: str) -> None:
        try:
            announce(name, "as a chat model")
            self._tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            if not self._tokenizer.chat_template:
                raise ValueError("It has no chat template, so it is not an instruct model.")
            device = devices.chosen()
            self._model = AutoModelForCausalLM.from_pretrained(
                name, dtype="auto" if device.is_gpu else torch.float32, trust_remote_code=False
            ).to(device.name)
        except (OSError, ValueError) as error:
            raise ChatError(f"Cannot load the model '{name}'. {str(error).splitlines()[0]}") from error
        self._context = getattr(self._model.config, "max_position_embeddings", None)

    @torch.inference_mode()
    def send(self, model: ChatModel, call: Call) -> Reply:
        prompt = self._tokenizer.apply_chat_template(
            self._as_text(call), add_generation_prompt=True, return_tensors="pt", return_dict=True
        ).to(self._model.device)
        size = prompt["input_ids"].shape[1]
        if self._context and size + model.max_tokens > self._context:
            return Reply("", "too_long")
        stops = self._model.generation_config.eos_token_id or self._tokenizer.eos_token_id
        stops = stops if isinstance(stops, list) else [stops]
        options = self._sampling(model) | self._held_to(call.choices, size, stops[0])
        with torch.random.fork_rng():
            torch.manual_seed(model.seed)
            made = self._model.generate(
                **prompt,
                max_new_tokens=model.max_tokens,
                eos_token_id=stops,
                pad_token_id=stops[0],
                **options,
            )[0, size:].tolist()
        return reply_to(
            call,
            self._tokenizer.decode(made, skip_special_tokens=True),
            cut=made[-1] not in stops,
            refused=False,
            tokens_in=size,
            tokens_out=len(made),
            model=model.name,
        )

    def _as_text(self, call: Call) -> list[dict[str, str]]:
        """The messages, with any of the model's own marks broken up so that they are read as words."""
        messages = call.messages
        for mark in self._tokenizer.all_special_tokens:
            for message in messages:
                message["content"] = message["content"].replace(mark, f"{mark[0]} {mark[1:]}")
        return messages

    def _sampling(self, model: ChatModel) -> dict[str, Any]:
        if model.temperature is None:
            return {}
        if not model.samples:
            return {"do_sample": False}
        return {"do_sample": True, "temperature": model.temperature, "top_k": 0, "top_p": 1.0}

    def _held_to(self, choices: tuple[str, ...], start: int, stop: int) -> dict[str, Any]:
        if not choices:
            return {}
        paths = [[*self._tokenizer.encode(each, add_special_tokens=False), stop] for each in choices]

        def allowed(batch: int, tokens: torch.Tensor) -> list[int]:
            said = tokens[start:].tolist()
            return [path[len(said)] for path in paths if path[:-1][: len(said)] == said] or [stop]

        return {"prefix_allowed_tokens_fn": allowed}
