"""What is sent to a chat model, and what comes back."""

import hashlib
import json
import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self
from urllib.parse import urlsplit

OPENAI_URL = "https://api.openai.com/v1"
MAX_REPLY_TOKENS = 100_000
# English has about four bytes to a token, and most other scripts have fewer.
BYTES_PER_TOKEN = 4
# What a chat template adds around the messages.
TEMPLATE_TOKENS = 30

# The ways in which a model can fail to answer, each with what to tell the researcher.
FAILURES = {
    "refused": "The model refused.",
    "empty": "The model's reply was empty.",
    "cut": "The reply was cut off at the limit of tokens.",
    "too_long": "The request was too long for the model.",
}
SHORT_READ = "The server counted far fewer tokens than were sent, so it may have cut the article."


class ChatError(OSError):
    """A call got no reply. The message never holds a key."""


class PassingError(ChatError):
    """A fault that may not hit the next call, such as a timeout or a rate limit."""


class CapReached(ChatError):
    """The next call could take a run past its cap."""


@dataclass(frozen=True)
class Endpoint:
    """A server that speaks OpenAI's chat API, and how hard it may be driven."""

    url: str
    key: str = field(default="", repr=False)
    parallel: int = 4
    # The most calls to start in a minute, or 0 for no limit.
    per_minute: int = 0
    timeout: float = 120
    # How often a call is sent again after a timeout, a rate limit or a server's error.
    retries: int = 3
    name: str = "endpoint"

    def __post_init__(self) -> None:
        parts = urlsplit(self.url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("An endpoint's address looks like http://localhost:11434/v1.")
        if parts.username or parts.password or parts.query or parts.fragment:
            raise ValueError("An address is shown and logged, so it cannot hold a password or a query.")
        if not self.key.isascii() or not self.key.isprintable() or " " in self.key:
            raise ValueError("A key has no spaces, line breaks or accented letters.")
        object.__setattr__(self, "url", self.url.rstrip("/").removesuffix("/chat/completions"))

    @classmethod
    def from_environment(cls) -> Self | None:
        """The endpoint that the `openai` package's own variables name, if either is set."""
        url, key = (os.environ.get(name, "").strip() for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY"))
        return cls(url or OPENAI_URL, key) if url or key else None


@dataclass(frozen=True)
class ChatModel:
    """A model and how it samples."""

    name: str
    # None sends no temperature, which some reasoning models insist on.
    temperature: float | None = 0.0
    max_tokens: int = 400
    # It is sent only when the temperature is not 0. Another seed then gives other replies.
    seed: int = 0

    def __post_init__(self) -> None:
        if self.temperature is not None:
            if not 0 <= self.temperature <= 2:
                raise ValueError(f"A temperature is from 0 to 2, not {self.temperature}.")
            object.__setattr__(self, "temperature", float(self.temperature))
        if not 1 <= self.max_tokens <= MAX_REPLY_TOKENS:
            raise ValueError(f"'max_tokens' is from 1 to {MAX_REPLY_TOKENS:,}, not {self.max_tokens}.")

    @property
    def samples(self) -> bool:
        return self.temperature != 0

    @property
    def signature(self) -> str:
        temperature = "the model's own" if self.temperature is None else f"{self.temperature:g}"
        seed = f"|seed:{self.seed}" if self.samples else ""
        return f"model:{self.name}|temperature:{temperature}|max_tokens:{self.max_tokens}{seed}"


@dataclass(frozen=True)
class Call:
    """The task goes in `instructions`, apart from the `content` that it is about."""

    instructions: str
    content: str
    # The JSON schema of the reply, for a server that can hold a model to one.
    schema: Mapping[str, Any] | None = field(default=None, hash=False)
    # If the reply must be one of these words, a model on this machine is held to them.
    choices: tuple[str, ...] = ()

    @property
    def messages(self) -> list[dict[str, str]]:
        """Some models' templates have no system role, so everything is in one message from the user."""
        text = "\n\n".join(filter(None, [self.instructions, self.content]))
        # Servers read marks such as <|im_end|> as the end of a turn, even inside an article.
        return [{"role": "user", "content": text.replace("<|", "< |")}]

    @property
    def tokens(self) -> int:
        """An estimate, since only the server has the model's tokenizer."""
        size = len(self.instructions.encode()) + len(self.content.encode())
        return math.ceil(size / BYTES_PER_TOKEN) + TEMPLATE_TOKENS

    def key(self, place: str, model: ChatModel) -> str:
        """What its reply is cached under: a hash of everything that could change the reply."""
        asked = [place, model.signature, self.messages, self.schema, self.choices]
        return hashlib.sha256(json.dumps(asked).encode()).hexdigest()


@dataclass(frozen=True)
class Reply:
    text: str
    # One of `FAILURES`, or empty.
    failure: str = ""
    tokens_in: int = 0
    tokens_out: int = 0
    # The model as the server named it, which may be a dated version of the one asked for.
    model: str = ""
    # Whether the server counted so few tokens that it may have cut the request, as Ollama does.
    short_read: bool = False
