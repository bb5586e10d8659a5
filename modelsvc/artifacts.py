"""The artifact store: folders that are written whole, then never changed."""

import hashlib
import json
import platform
import shutil
import tempfile
from collections.abc import Callable, Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction

from modelsvc.models import Artifact

LIBRARIES = ("sumlab", "gensim", "numpy", "torch", "transformers")


def write(kind: str, fill: Callable[[Path], object], **provenance: Any) -> Artifact:
    """Have `fill` write a folder, and move it into the store.

    `provenance` (inputs' hashes, settings, seed) goes into the manifest, and so does a dict that `fill`
    returns. The row is returned unsaved: save it in the transaction that refers to it.
    """
    settings.ARTIFACTS_ROOT.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=settings.ARTIFACTS_ROOT, prefix=".partial-") as scratch:
        draft = Path(scratch, "files")
        draft.mkdir()
        found = fill(draft)
        files = sorted(path for path in draft.rglob("*") if path.is_file())
        manifest = {
            "kind": kind,
            **provenance,
            **(found if isinstance(found, dict) else {}),
            "versions": {"python": platform.python_version()} | {name: version(name) for name in LIBRARIES},
            "files": {path.relative_to(draft).as_posix(): _sha256(path) for path in files},
        }
        (draft / "manifest.json").write_text(json.dumps(manifest, indent=2))
        artifact = Artifact(kind=kind, manifest=manifest)
        draft.rename(folder(artifact))
    return artifact


def folder(artifact: Artifact) -> Path:
    return settings.ARTIFACTS_ROOT / str(artifact.pk)


def delete(artifact: Artifact) -> None:
    """Its files go once the caller's transaction commits."""
    path = folder(artifact)
    artifact.delete()
    transaction.on_commit(lambda: shutil.rmtree(path, ignore_errors=True))


def hash_texts(texts: Iterable[str]) -> str:
    """One hash for a stream of inputs, for a manifest."""
    digest = hashlib.sha256()
    for text in texts:
        digest.update(hashlib.sha256(text.encode()).digest())
    return digest.hexdigest()


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
