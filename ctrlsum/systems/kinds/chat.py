"""Chat models: `chat:MODEL` at an OpenAI-compatible endpoint, and `instruct:MODEL` on this machine."""

import re
from collections.abc import Mapping

from ctrlsum.chat.calls import ChatModel, Endpoint
from ctrlsum.chat.client import ChatClient
from ctrlsum.chat.local import Local
from ctrlsum.chat.prompts import read_prompts
from ctrlsum.chat.server import Server
from ctrlsum.systems.base import System
from ctrlsum.systems.chatting import ChatSummarizer
from ctrlsum.systems.kind import Option, SystemKind

OPTIONS = (
    Option(name="temperature"),
    Option(name="max_tokens"),
    Option(name="seed"),
    # It names a file on the server.
    Option(name="prompts", administrator_only=True),
)


def model_from(name: str, options: Mapping[str, str]) -> ChatModel:
    """Raises ValueError for an option that is no number, or is out of range."""
    temperature = options.get("temperature") or "0"
    if temperature != "none" and not re.fullmatch(r"\d{1,3}(\.\d{1,6})?|\.\d{1,6}", temperature):
        raise ValueError(f"'temperature' is a number from 0 to 2, or none, and not {temperature!r}.")
    numbers = {}
    for option in ("max_tokens", "seed"):
        if value := options.get(option):
            if not re.fullmatch(r"\d{1,9}", value):
                raise ValueError(f"'{option}' is a whole number, and not {value!r}.")
            numbers[option] = int(value)
    model = ChatModel(name, None if temperature == "none" else float(temperature), **numbers)
    if "seed" in numbers and not model.samples:
        raise ValueError("A seed changes nothing at temperature 0. Give a temperature too.")
    return model


def prompts_from(options: Mapping[str, str]) -> dict[str, str]:
    return read_prompts(options["prompts"]) if options.get("prompts") else {}


def hint_for(name: str) -> str:
    """What to add to the refusal of a name such as llama3:8b, which no hub has."""
    return f" If it is a chat model at an endpoint, name it chat:{name}." if "/" not in name else ""


def load_chat(model: str, options: Mapping[str, str]) -> System:
    if options.get("endpoint"):
        raise ValueError("Only the site and the commands know endpoints by name. Set OPENAI_BASE_URL.")
    if not (endpoint := Endpoint.from_environment()):
        raise ValueError("A chat model needs an endpoint. Set OPENAI_BASE_URL, OPENAI_API_KEY or both.")
    return ChatSummarizer(ChatClient(Server(endpoint), model_from(model, options)), prompts_from(options))


def load_instruct(model: str, options: Mapping[str, str]) -> System:
    return ChatSummarizer(ChatClient(Local(), model_from(model, options)), prompts_from(options))


CHAT = SystemKind(
    name="chat",
    load=load_chat,
    options=(Option(name="endpoint"), *OPTIONS),
    takes_model=True,
    names_hub_model=False,
)
INSTRUCT = SystemKind(
    name="instruct",
    load=load_instruct,
    options=OPTIONS,
    takes_model=True,
    default_model="HuggingFaceTB/SmolLM2-360M-Instruct",
    needs_models=True,
)
