"""The words that a chatbot puts around its answer, and the Markdown that it puts into it.

These are slips of the writer who pasted the answer. Nothing here judges style, which cannot be done fairly.
The phrases are English, German and Spanish.
"""

import regex

from ctrlsum.text import Span

_SUMMARY = r"(?:summary|summaries|zusammenfassung(?:en)?|resumen|resúmenes)"
# The start of the text or of a line, or the end of a sentence.
_OPENING = r"(?<=^[ \t]{0,3}|[.!?:][ ]{1,2})"
_REST_OF_SENTENCE = r"[^.!?:\n]{0,200}[.!?:]?"
_ASSENT = r"""
    certainly | sure(?:[ ]thing)? | of[ ]course | absolutely | okay | got[ ]it
    | gerne? | natürlich | selbstverständlich | (?:na[ ])?klar
    | claro(?:[ ]que[ ]sí)? | por[ ]supuesto | con[ ]gusto | desde[ ]luego
"""
_PHRASES = [
    # "Certainly!", but not "Certainly the worst flood in years".
    rf"\A\s{{0,9}}¡?(?:{_ASSENT})(?:!|[.,](?=\s+(?:here|below|i[ ]can|i['’]d|hier|aquí)\b))",
    # "Here is a short summary of the article:"
    rf"""(?:{_OPENING}|(?<=,[ ]))
        (?:here(?:['’]s|[ ]is|[ ]are) | below[ ](?:is|are) | hier[ ](?:ist|sind|kommt)
           | aquí[ ](?:tienes?|está|hay) | a[ ]continuación)
        [^.!?:\n]{{0,60}}\b{_SUMMARY}\b[^.!?:\n]{{0,200}}(?::|[.!]?(?=[ ]*\n))""",
    # "Let me know if you would like a shorter version."
    rf"""{_OPENING}¡?¿?
        (?:(?:please[ ])?let[ ]me[ ]know[ ]if | i[ ]hope[ ](?:this|that)[ ](?:helps|summary)
           | would[ ]you[ ]like[ ](?:me[ ]to|a[ ](?:shorter|longer|more)) | feel[ ]free[ ]to[ ]ask
           | if[ ]you(?:['’]d|[ ]would)?[ ](?:like|want),?[ ]i[ ]can
           | lass(?:en[ ]sie)?[ ](?:es[ ])?mich[ ]wissen | ich[ ]hoffe,[ ]das[ ]hilft
           | möchte(?:st[ ]du|n[ ]sie),[ ]dass[ ]ich | wenn[ ](?:du[ ]möchtest|sie[ ]möchten),[ ]kann[ ]ich
           | avísame[ ]si | házmelo[ ]saber | espero[ ]que[ ](?:esto[ ])?te[ ](?:ayude|sirva|sea[ ]útil)
           | (?:quieres|te[ ]gustaría)[ ]que[ ](?:lo[ ])?(?:haga|resuma|acorte|amplíe))
        \b{_REST_OF_SENTENCE}""",
    # "As an AI language model, I cannot…"
    rf"""{_OPENING}
        (?:as[ ]an[ ]ai(?:[ ]language)?(?:[ ]model|[ ]assistant)?,?[ ]i
           | als[ ]ki(?:-sprachmodell|-modell|-assistent)?[ ](?:kann|habe)[ ]ich
           | como[ ]modelo[ ]de[ ]lenguaje)
        \b{_REST_OF_SENTENCE}""",
    # A heading, and the marks of bold type.
    r"^\#{1,4}[ ][^\n]{1,100}$",
    rf"^\*\*[^*\n]{{0,60}}{_SUMMARY}[^*\n]{{0,100}}\*\*:?",
    r"\*\*(?=\w[^*\n]{0,100}\*\*) | (?<=\*\*\w[^*\n]{0,100})\*\*",
]
_FRAMING = regex.compile(
    "|".join(f"(?:{phrase})" for phrase in _PHRASES), regex.IGNORECASE | regex.MULTILINE | regex.VERBOSE
)


def framing(text: str) -> list[Span]:
    """Where the text has such words or marks, in order and without overlaps."""
    return [Span(*found.span()) for found in _FRAMING.finditer(text)]
