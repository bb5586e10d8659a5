"""The input of a guided model, built the same way in training and in generation."""

from ctrlsum.control.request import Request

# The paper's guiding texts.
PROMPTS = {
    "contribution": "the main contributions of this paper are: (1)",
    "purpose": "the purpose of the present invention is",
    "question": "Q: {} A:",
    "entity": "a summary focused on {} is:",
    "keywords": "a summary focused on {} is:",
    "topic": "a summary focused on {} is:",
}
# The controls that the paper gives to the decoder too.
PROMPTED = ("contribution", "purpose", "question")


def prompt(request: Request) -> str:
    """The request's prompt, or an empty string for a control that has none."""
    return PROMPTS.get(request.control, "").format(" ".join(request.value.split()))


def guided(guide: str, article: str) -> str:
    """CTRLsum's input, with its leading space. The arrow is ordinary text."""
    return f" {guide} => {article}" if guide else f" {article}"


def length_code(bucket: int) -> str:
    return f"length {bucket}"


def word_budget(tokens: int, guide: str) -> int:
    """About how many words of an article fit in `tokens` after the guide."""
    return max(int(0.7 * tokens) - len(guide.split()), tokens // 4)
