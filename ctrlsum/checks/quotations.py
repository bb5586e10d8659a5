"""Finding the words that stand between quotation marks."""

import regex

from ctrlsum.text import Span

MARKS = "\"“”„«»‘’‚'‹›「」『』"

_QUOTATION = regex.compile(
    r"""
      [„][^„“”"]+[“”"]
    | [“"][^“”"]+[”"]
    | ”[^“”]+”
    | «[^«»]+» | »[^«»]+«
    | ‹[^‹›]+› | ›[^‹›]+‹
    | 「[^「」]+」 | 『[^『』]+』
    # A single mark inside a word is an apostrophe, and neither opens nor closes a quotation.
    | (?<!\w)[‘'‚](?=\w) (?:[^‘’']|(?<=\w)[’'](?=\w))+ [’'‘](?!\w)
    """,
    regex.VERBOSE,
)


def quotations(text: str) -> list[Span]:
    """Where the quotations are, with their marks. A mark that is never closed opens none."""
    return [Span(*match.span()) for match in _QUOTATION.finditer(text)]
