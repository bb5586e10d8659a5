"""The artifact store: folders that are written whole, then never changed.

They live in the "artifacts" storage. Each machine keeps the ones that it has used under `ARTIFACTS_ROOT`,
which on one machine is that storage itself.
"""

import hashlib
import json
import platform
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import storages
from django.db import transaction

from ctrlsum.installation import own_version, versions
from modelsvc.models import Artifact

LIBRARIES = ("gensim", "numpy", "torch", "transformers")
MANIFEST = "manifest.json"


def write(kind: str, fill: Callable[[Path], object], **provenance: Any) -> Artifact:
    """Have `fill` write a folder, and move it into the store.

    `provenance` (inputs' hashes, settings, seed) goes into the manifest, and so does a dict that `fill`
    returns. The row is returned unsaved: save it in the transaction that refers to it.
    """
    artifact = Artifact(kind=kind)
    with _draft(artifact) as draft:
        found = fill(draft)
        files = sorted(path for path in draft.rglob("*") if path.is_file())
        artifact.manifest = {
            "kind": kind,
            **provenance,
            **(found if isinstance(found, dict) else {}),
            "versions": {"python": platform.python_version(), "sumlab": own_version()} | versions(*LIBRARIES),
            "files": {path.relative_to(draft).as_posix(): _sha256(path) for path in files},
        }
        (draft / MANIFEST).write_text(json.dumps(artifact.manifest, indent=2))
    publish(artifact)
    return artifact


def folder(artifact: Artifact) -> Path:
    """The artifact's folder on this machine. It is fetched first if there is no copy here."""
    if not local(artifact).exists():
        fetch(artifact, storages["artifacts"].open)
    return local(artifact)


def local(artifact: Artifact) -> Path:
    """Where this machine's copy is, or would be."""
    return settings.ARTIFACTS_ROOT / str(artifact.pk)


def keys(artifact: Artifact) -> dict[str, str]:
    """Each file's name in the storage, by its name in the folder."""
    return {name: f"{artifact.pk}/{name}" for name in [*artifact.manifest["files"], MANIFEST]}


def fetch(artifact: Artifact, open_key: Callable[[str], IO[bytes]]) -> None:
    """Make this machine's copy, and check it against the manifest."""
    with _draft(artifact) as draft:
        for name, key in keys(artifact).items():
            path = draft / name
            if not path.resolve().is_relative_to(draft):
                raise OSError(f"The stored file {key} is outside its folder.")
            path.parent.mkdir(parents=True, exist_ok=True)
            with open_key(key) as source, path.open("wb") as copy:
                shutil.copyfileobj(source, copy)
            if name != MANIFEST and _sha256(path) != artifact.manifest["files"][name]:
                raise OSError(f"The stored file {key} is damaged: its checksum has changed.")


def publish(artifact: Artifact) -> None:
    """Copy to the storage each file that it does not have yet."""
    for name, key in keys(artifact).items():
        if not storages["artifacts"].exists(key):
            with (local(artifact) / name).open("rb") as file:
                storages["artifacts"].save(key, File(file))


def delete(artifact: Artifact) -> None:
    """Delete the row now, and its files once the caller's transaction commits."""
    path = local(artifact)
    stored = keys(artifact).values()
    artifact.delete()

    def remove() -> None:
        for key in stored:
            storages["artifacts"].delete(key)
        shutil.rmtree(path, ignore_errors=True)

    transaction.on_commit(remove)


def hash_texts(texts: Iterable[str]) -> str:
    """One hash for a stream of inputs, for a manifest."""
    digest = hashlib.sha256()
    for text in texts:
        digest.update(hashlib.sha256(text.encode()).digest())
    return digest.hexdigest()


@contextmanager
def _draft(artifact: Artifact) -> Iterator[Path]:
    """A temporary folder that becomes the artifact's own if the block ends without an error."""
    settings.ARTIFACTS_ROOT.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=settings.ARTIFACTS_ROOT, prefix=".partial-") as scratch:
        draft = Path(scratch, "files").resolve()
        draft.mkdir()
        yield draft
        try:
            draft.rename(local(artifact))
        except OSError:
            if not local(artifact).exists():  # Otherwise another process has just fetched it too.
                raise


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
