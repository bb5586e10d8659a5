"""The backend for a model on this machine, which loads it only when a call is not in the cache."""

from typing import Any

from ctrlsum.chat.calls import Call, ChatModel, Reply


class Local:
    place = signature = "transformers"
    parallel = 1

    def __init__(self) -> None:
        self._loaded: dict[str, Any] = {}

    def send(self, model: ChatModel, call: Call) -> Reply:
        from ctrlsum.neural.instruct import Instruct  # It loads torch.

        if model.name not in self._loaded:
            self._loaded[model.name] = Instruct(model.name)
        return self._loaded[model.name].send(model, call)
