from ctrlsum.systems.base import System
from ctrlsum.systems.extractive import Lead, LexRank

SUMMARIZER = "facebook/bart-large-cnn"


def load(name: str = "default") -> System:
    """`default`, `default:MODEL` for another summarizer behind it, `lead-3`, `lexrank`, or a plain MODEL.

    A MODEL is a hub name or a folder. Raises OSError or ValueError if it cannot be loaded.
    """
    if name in ("lead-3", "lexrank"):
        return Lead() if name == "lead-3" else LexRank()
    # Imported late: torch takes seconds to load.
    from ctrlsum.neural.plain import Plain
    from ctrlsum.neural.zero_shot import ZeroShot

    if name == "default" or name.startswith("default:"):
        return ZeroShot(name.partition(":")[2] or SUMMARIZER)
    return Plain(name)
