"""Contribution test sets, made as in the CTRLsum paper: from the list in a paper's introduction."""

import re
from dataclasses import dataclass

_NUMBERED = r"^[ \t]*(?:#+[ \t]*|(?:\d|[IV]{1,3})\.?[ \t]+)"
_INTRODUCTION = re.compile(
    rf"\\section\*?\{{Introduction\}}|(?:{_NUMBERED}|^)(?:\d\.? )?Introduction[ \t]*$", re.I | re.M
)
_SECTION = re.compile(r"\\section\b|^#{1,2} |^(?:[2-9]|I{2,3})\.?[ \t]+[A-Z][^.:;\n]{2,50}$", re.M)
_ANNOUNCEMENT = re.compile(
    r"\b(?:(?:our|the) (?:[\w-]{1,20} ){0,3}contributions"
    r"|(?:we|this \w{1,9}) makes? (?:[\w-]{1,20} ){1,4}contributions)"
    r"\b[^.:]{0,100}[.:]",
    re.I,
)
_BULLET = re.compile(r"\\item\b|•|^[ \t]*(?:[-*–]|\d\.)[ \t]|(?<!\w)\(? ?(?:\d|i{1,3}|iv|v) ?\)(?= )", re.M)
_LIST_START = re.compile(r"\s*(?:\\begin\{\w+\}(?:\[[^\]]{0,80}\])?)?\s*")
_LIST_END = re.compile(
    r"\\end\{\w+\}|\n[ \t]*\n|\b[Tt]he (?:rest|remainder) of (?:the|this) (?:paper|article)"
)
MAX_ITEM = 800


@dataclass(frozen=True)
class Contributions:
    """A paper's claims, and as `source` its introduction without them."""

    source: str
    claims: tuple[str, ...]

    @property
    def reference(self) -> str:
        """The claims, numbered so that they continue the prompt, which ends in "(1)"."""
        return " ".join(f"({number}) {claim}" for number, claim in enumerate(self.claims, 1)).removeprefix(
            "(1) "
        )


def extract_contributions(paper: str) -> Contributions | None:
    """Read a paper in plain text, Markdown or LaTeX.

    Returns None unless its introduction announces a list of two or more contributions.
    """
    heading = _INTRODUCTION.search(paper)
    text = paper[heading.end() :] if heading else paper
    for announced in _ANNOUNCEMENT.finditer(text):
        claims, end = _items(text, announced.end())
        if len(claims) > 1 and not _SECTION.search(text, 0, announced.start()):
            opening = max(text.rfind(mark, 0, announced.start()) for mark in ".!?") + 1
            following = _SECTION.search(text, end)
            source = f"{text[:opening]} {text[end : following.start() if following else None]}"
            return Contributions(" ".join(source.split()), claims) if source.strip() else None
    return None


def _items(text: str, place: int) -> tuple[tuple[str, ...], int]:
    """The items of a list that starts at `place`, and where it ends."""
    claims: list[str] = []
    first = _BULLET.search(text, place, place + 120)
    bullet = first if first and _LIST_START.fullmatch(text, place, first.start()) else None
    while bullet and len(claims) < 12:
        start = bullet.end()
        limit = min(bullet.end() + MAX_ITEM, len(text))
        bullet = _BULLET.search(text, start, limit)
        stop = _LIST_END.search(text, start, limit)
        if bullet and stop and text[stop.start() : bullet.start()].strip():
            bullet = None
        if bullet:
            end = place = bullet.start()
        elif stop:
            end = stop.start()
            # LaTeX's \end belongs to the list, but a sentence such as "The rest of this paper" does not.
            place = stop.end() if stop[0].startswith("\\") else stop.start()
        else:  # In running text the last item is one sentence.
            full_stop = text.find(". ", start, limit)
            end = place = limit if full_stop < 0 else full_stop + 1
        claims.append(" ".join(text[start:end].split()))
    return tuple(claim for claim in claims if claim), place
