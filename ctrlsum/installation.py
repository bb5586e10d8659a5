"""What to install for a feature that the light distribution leaves out."""

import sys
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec

# The libraries that `light/pyproject.toml` makes optional, by the extra that brings them.
_EXTRAS = {
    "models": (
        *("accelerate", "bert_score", "ctranslate2", "gensim", "huggingface_hub"),
        *("safetensors", "tokenizers", "torch", "transformers"),
    ),
    "parquet": ("pyarrow",),
    "servers": ("psycopg2", "redis"),
}
# gensim has no wheel for a later one.
NEWEST_PYTHON_FOR_MODELS = (3, 13)
_NEEDS = {"models": "the model libraries", "parquet": "pyarrow", "servers": "the drivers for those servers"}


def advice(extra: str, subject: str = "This") -> str:
    lack = f"{subject} needs {_NEEDS[extra]}, which the light install leaves out."
    if extra == "models" and sys.version_info[:2] > NEWEST_PYTHON_FOR_MODELS:
        newest = ".".join(map(str, NEWEST_PYTHON_FOR_MODELS))
        return f"{lack} They do not run on this Python, so install the full sumlab under Python {newest}."
    return (
        f'{lack} Run {sys.executable} -m pip install "sumlab-light[{extra}]". Then restart any running site.'
    )


def advice_on(error: BaseException) -> str:
    """What to install, if the error is that of an optional library that is missing. Otherwise it is empty."""
    if isinstance(error, ModuleNotFoundError) and error.name:
        for extra, libraries in _EXTRAS.items():
            if error.name.partition(".")[0] in libraries:
                return advice(extra)
    return ""


def has_models() -> bool:
    return all(find_spec(name) for name in ("torch", "transformers", "gensim"))


def versions(*libraries: str) -> dict[str, str]:
    """The versions of those that are installed."""
    found = {}
    for name in libraries:
        try:
            found[name] = version(name)
        except PackageNotFoundError:
            continue
    return found


def own_version() -> str:
    """sumlab's version, under whichever name it was installed."""
    return next(iter(versions("sumlab", "sumlab-light").values()), "unknown")
