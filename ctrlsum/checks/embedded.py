"""The languages that the checks' embedding models can read."""

# Those that paraphrase-multilingual-MiniLM-L12-v2 was trained on (Reimers and Gurevych, 2020).
_CODES = """
ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr ms my nb nl no pl
pt ro ru sk sl sq sr sv th tr uk ur vi zh
"""
EMBEDDED_LANGUAGES = tuple(_CODES.split())
