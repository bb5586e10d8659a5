"""A chat model as a summarizer."""

import json
from collections.abc import Iterable, Mapping, Sequence

from ctrlsum.chat.calls import FAILURES, SHORT_READ, Call, Reply
from ctrlsum.chat.client import ChatClient, Estimate
from ctrlsum.chat.prompts import PROMPTS, check_prompt, filled
from ctrlsum.control import Request
from ctrlsum.control.request import BUCKET_STARTS
from ctrlsum.systems.base import Output

VERSION = 1  # In every signature. Raise it whenever the same request would get another summary.
QUOTED_CHARACTERS = 200


class ChatSummarizer:
    """`prompts` replaces the default prompts of the controls that it names."""

    buckets: Sequence[int] = BUCKET_STARTS

    def __init__(self, client: ChatClient, prompts: Mapping[str, str] | None = None) -> None:
        for control, prompt in (prompts or {}).items():
            check_prompt(control, prompt)
        self.client = client
        self.prompts = PROMPTS | dict(prompts or {})

    def signature(self, control: str) -> str:
        prompt = json.dumps(self.prompts[control], ensure_ascii=False)
        return f"system:chat|{self.client.signature}|prompt:{prompt}|v:{VERSION}"

    def estimate(self, requests: Iterable[Request]) -> Estimate:
        return self.client.estimate(map(self._call, requests))

    def summarize(self, requests: Sequence[Request]) -> list[Output]:
        """Raises `ChatError` if the model cannot be reached. A request that it fails on has a `failure`."""
        return [_output(reply) for reply in self.client.ask([self._call(each) for each in requests])]

    def _call(self, request: Request) -> Call:
        return Call("", filled(self.prompts, request))


def _output(reply: Reply) -> Output:
    if not reply.failure:
        return Output(reply.text, SHORT_READ if reply.short_read else "")
    note = FAILURES[reply.failure]
    if reply.text:
        more = "…" if len(reply.text) > QUOTED_CHARACTERS else ""
        note += f" It began: “{' '.join(reply.text[:QUOTED_CHARACTERS].split())}{more}”"
    return Output("", note, reply.failure)
