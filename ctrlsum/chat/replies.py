"""Telling an answer from a refusal, an empty reply or a cut one."""

import re

from ctrlsum.chat.calls import Call, Reply

# A reasoning model may put its thoughts before its answer. Some templates open them in the prompt.
_THOUGHTS = re.compile(r"\A(?:.*?</think>|\s*<think>.*)", re.DOTALL)
# Few servers mark a refusal, so the usual English openings of one count too.
_REFUSAL = re.compile(
    r"(?:(?:i'm |i am )?(?:so |really )?sorry|i apologi[sz]e|unfortunately|as an ai[\w ]{0,30})?"
    r"[,.]? ?(?:but )?"
    r"i(?: can't| cannot| can not| won't| will not|(?:'m| am) (?:unable|not able) to) "
    r"(?:help|assist|comply|provide|summari[sz]e|fulfil|create|generate|write|produce|answer|rate|do that)"
)
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
# A request of this size is taken to have been cut if the server counted under half of its tokens.
LONG_REQUEST = 1000


def reply_to(
    call: Call, text: str, *, cut: bool, refused: bool, tokens_in: int, tokens_out: int, model: str
) -> Reply:
    """A count of 0 tokens means that the server gave none, and is replaced by an estimate."""
    tokens_out = tokens_out or Call("", text).tokens
    text = _THOUGHTS.sub("", _UNSTORABLE.sub("\ufffd", text)).strip()
    failure = ""
    if refused or _opens_with_refusal(text, call):
        failure = "refused"
    elif cut:
        failure = "cut"
    elif not text:
        failure = "empty"
    short_read = call.tokens > LONG_REQUEST and 0 < 2 * tokens_in < call.tokens
    return Reply(text, failure, tokens_in or call.tokens, tokens_out, _UNSTORABLE.sub("", model), short_read)


def _opens_with_refusal(text: str, call: Call) -> bool:
    """The same words are no refusal if they quote the article."""
    found = _REFUSAL.match(_plain(text).lstrip("*_#> "))
    return bool(found and found[0] not in _plain(call.content))


def _plain(text: str) -> str:
    return text.lower().replace("’", "'")
