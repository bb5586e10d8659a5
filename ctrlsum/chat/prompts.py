"""The prompt for each control. A researcher can replace any of them."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path

from ctrlsum.control.request import BUCKET_STARTS, CONTROLS, NO_VALUE, Request

MAX_PROMPT = 10_000
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_ARTICLE = "<article>\n{article}\n</article>\n\n"
_RULES = (
    " Use only what the article says, and write in its language. Reply with the summary and nothing else."
)

PROMPTS = {
    "none": f"{_ARTICLE}Summarize the article above in about three sentences.{_RULES}",
    "entity": f"{_ARTICLE}In one or two sentences, summarize what the article above says about {{value}}. "
    f"Name {{value}} in the summary.{_RULES}",
    "length": f"{_ARTICLE}Summarize the article above in {{value}} words.{_RULES}",
    "keywords": f"{_ARTICLE}Summarize the article above in up to three sentences, built around these "
    f"keywords: {{value}}.{_RULES}",
    "topic": f"{_ARTICLE}In three sentences, summarize what the article above says on this topic: "
    f"{{value}}.{_RULES}",
    "question": f"{_ARTICLE}Answer this question from the article above, in as few of its own words as you "
    "can: {value}\nReply with the answer and nothing else. If the article does not give it, say so.",
    "contribution": f"{_ARTICLE}Summarize the main contributions of the paper above.{_RULES}",
    "purpose": f"{_ARTICLE}In one sentence, state the purpose of the invention above.{_RULES}",
}


def check_prompt(control: str, prompt: object) -> None:
    """Raises ValueError for a prompt that would not give the model the article and the request."""
    if control not in CONTROLS:
        raise ValueError(f"There is no control '{control}'. Choose from: {', '.join(CONTROLS)}.")
    if not isinstance(prompt, str) or len(prompt) > MAX_PROMPT:
        raise ValueError(f"The prompt for '{control}' must be text of up to {MAX_PROMPT:,} characters.")
    needed = ["article"] if control in NO_VALUE else ["article", "value"]
    allowed = [*needed, "other"] if control == "topic" else needed
    found = _PLACEHOLDER.findall(prompt)
    for name in found:
        if name not in allowed:
            known = ", ".join(f"{{{each}}}" for each in allowed)
            raise ValueError(f"The prompt for '{control}' has {{{name}}}, but it can have only {known}.")
    for name in needed:
        if name not in found:
            raise ValueError(
                f"The prompt for '{control}' needs {{{name}}}, or the model will not be given it."
            )
    if found.count("article") > 3:
        raise ValueError(f"The prompt for '{control}' can have {{article}} at most three times.")


def read_prompts(path: str) -> dict[str, str]:
    """The prompts of a TOML file, which has a key for each control that it changes."""
    try:
        prompts = tomllib.loads(Path(path).expanduser().read_text("utf-8-sig"))
        for control, prompt in prompts.items():
            check_prompt(control, prompt)
    except ValueError as error:
        raise ValueError(f"{Path(path).name}: {error}") from error
    return prompts


def filled(prompts: Mapping[str, str], request: Request) -> str:
    """It is filled in one pass, so braces in an article stay as they are."""
    values = {"article": request.article, "value": _value_in_words(request), "other": request.other}
    return _PLACEHOLDER.sub(lambda found: values[found[1]], prompts[request.control])


def _value_in_words(request: Request) -> str:
    if request.control == "entity":
        return " and ".join(request.entities)
    if request.control == "length":
        starts, bucket = (15, *BUCKET_STARTS, 111), int(request.value)
        return f"{starts[bucket]} to {starts[bucket + 1] - 1}"
    return request.value
