"""Calls to an OpenAI-compatible endpoint. The `openai` package waits out rate limits, and retries."""

import hashlib
import re
import threading
import time
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, Field, ValidationError

from ctrlsum.chat.calls import Call, ChatError, ChatModel, Endpoint, PassingError, Reply
from ctrlsum.chat.replies import reply_to

if TYPE_CHECKING:
    import openai

_TOO_LONG = re.compile(r"context.{0,20}(length|size|window)|too long|too many tokens|max.model.len", re.I)
_FILTERED = re.compile(r"content_filter|content_policy|content management policy", re.I)
_NO_SCHEMA = re.compile(r"response_format|json_schema", re.I)
# Shorter keys are the placeholders that local servers ask for, and could be words of a summary.
SHORTEST_SECRET = 8
LISTING_SECONDS = 10


# The `openai` package does not check a reply's shape, so these say what we rely on.
class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = Field(default=0, ge=0, lt=10**8)
    completion_tokens: int | None = Field(default=0, ge=0, lt=10**8)


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None
    model: str | None = None


class Server:
    """A backend for `ChatClient`."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.place = endpoint.url
        self.signature = f"{endpoint.name} {hashlib.sha256(endpoint.url.encode()).hexdigest()[:6]}"
        self.parallel = endpoint.parallel
        # Servers differ in these two, and say so when a call gets one wrong.
        self._limit_name = "max_tokens"
        self._takes_schema = True
        self._pace = threading.Lock()
        self._next_start = 0.0

    @cached_property
    def _api(self) -> "openai.OpenAI":
        import openai  # It takes a second to import, and an estimate does not need it.

        return openai.OpenAI(
            base_url=self.endpoint.url,
            # Without a key, the package would send this server the one in the environment.
            api_key=self.endpoint.key or "none",
            timeout=self.endpoint.timeout,
            max_retries=self.endpoint.retries,
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )

    def models(self) -> list[str]:
        """The names of the models that the server offers. Raises `ChatError`."""
        import openai

        try:
            listed = self._api.with_options(max_retries=0, timeout=LISTING_SECONDS).models.list().data
            return sorted(self._without_key(each.id) for each in listed)
        except openai.APIError as error:
            problem = self._explained(error)
        except (AttributeError, TypeError, ValueError):
            problem = ChatError("The endpoint's reply is not a list of models. Does its address end in /v1?")
        raise problem

    def send(self, model: ChatModel, call: Call) -> Reply:
        import openai

        self._wait_for_turn()
        request = self._request(model, call)
        try:
            body = self._api.chat.completions.with_raw_response.create(**request).text
        except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
            if self._learn_from(error.message, request):
                return self.send(model, call)
            if _TOO_LONG.search(error.message):
                return Reply("", "too_long")
            if _FILTERED.search(error.message):
                return Reply("", "refused")
            problem = self._explained(error)
        except openai.APIError as error:
            problem = self._explained(error)
        else:
            return self._read(body, model, call)
        # It is raised here, and not above, so that no traceback carries the server's own words.
        raise problem

    def _request(self, model: ChatModel, call: Call) -> dict[str, Any]:
        request = {"model": model.name, "messages": call.messages, self._limit_name: model.max_tokens}
        if model.temperature is not None:
            request["temperature"] = model.temperature
        if model.samples:
            request["seed"] = model.seed
        if call.schema and self._takes_schema:
            schema = {"name": "answers", "strict": True, "schema": call.schema}
            request["response_format"] = {"type": "json_schema", "json_schema": schema}
        return request

    def _learn_from(self, complaint: str, request: dict[str, Any]) -> bool:
        """Whether the complaint is about something that the next request can do without."""
        if "max_tokens" in request and re.search("(?i)unsupported.*max_completion_tokens", complaint):
            self._limit_name = "max_completion_tokens"
            return True
        if "response_format" in request and _NO_SCHEMA.search(complaint):
            self._takes_schema = False
            return True
        return False

    def _wait_for_turn(self) -> None:
        if self.endpoint.per_minute:
            with self._pace:
                time.sleep(max(0, self._next_start - time.monotonic()))
                self._next_start = time.monotonic() + 60 / self.endpoint.per_minute

    def _read(self, body: str, model: ChatModel, call: Call) -> Reply:
        try:
            completion = _Completion.model_validate_json(body)
        except ValidationError:
            raise PassingError("The endpoint's reply was not a chat completion.") from None
        choice, usage = completion.choices[0], completion.usage or _Usage()
        return reply_to(
            call,
            self._without_key(choice.message.refusal or choice.message.content or ""),
            cut=choice.finish_reason == "length",
            refused=bool(choice.message.refusal) or choice.finish_reason == "content_filter",
            tokens_in=usage.prompt_tokens or 0,
            tokens_out=usage.completion_tokens or 0,
            model=self._without_key(completion.model or model.name)[:200],
        )

    def _explained(self, error: "openai.APIError") -> ChatError:
        import openai

        if isinstance(error, openai.APITimeoutError):
            return PassingError("The endpoint did not answer in time.")
        if not isinstance(error, openai.APIStatusError):
            return PassingError("The endpoint cannot be reached. Is its server running?")
        status = error.status_code
        if status in (401, 403):
            # Such a message often quotes a part of the key.
            return ChatError(f"The endpoint refused the key, or its use for this model (HTTP {status}).")
        said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        said = " ".join(self._without_key(str(said or "")).replace("\0", "").split())[:300]
        if status == 429:
            return PassingError(f"The endpoint's rate limit or quota did not lift (HTTP 429: {said}).")
        if status >= 500:
            return PassingError(f"The endpoint had a fault (HTTP {status}: {said}).")
        advice = " Check the model's name, and that the address ends in /v1." if status == 404 else ""
        return ChatError(f"The endpoint refused the call (HTTP {status}: {said}).{advice}")

    def _without_key(self, text: str) -> str:
        key = self.endpoint.key
        return text.replace(key, "[key]") if len(key) >= SHORTEST_SECRET else text
