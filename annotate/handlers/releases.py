"""The job that writes a release's files."""

from dataclasses import replace
from functools import partial

from annotate.actions.inputs import fix_release
from annotate.actions.releases import attach_files
from annotate.formats.huggingface import About, write_folder
from annotate.models import Release
from annotate.models.inputs import ReleaseInputs
from annotate.queries import datasets
from annotate.queries.inputs import recorded
from modelsvc import artifacts
from modelsvc.runner import JobError, Run


def write_release(run: Run, release_id: int) -> None:
    """Write what was recorded when the release was asked for, less whatever has been erased since."""
    release = Release.objects.get(pk=release_id)
    inputs = recorded(release, ReleaseInputs)
    if inputs is None:  # Release 0.1 queued it.
        with run.step():
            inputs = fix_release(release)
    while not _write(run, release, inputs):
        run.log("A participant was erased while the files were written, so they are written again.")


def _write(run: Run, release: Release, inputs: ReleaseInputs) -> bool:
    """Write the files. If something in them was erased meanwhile, delete them and return False."""
    remaining = datasets.not_erased(release.corpus, inputs)
    if not remaining.summaries and not remaining.ratings:
        raise JobError("All that this release was to hold has been erased since it was asked for.")
    erased = {
        "erased_summaries": len(inputs.summaries) - len(remaining.summaries),
        "erased_ratings": len(inputs.ratings) - len(remaining.ratings),
    }
    about = replace(About(**inputs.about), **erased)  # type: ignore[arg-type]
    source = partial(datasets.as_recorded, release, remaining)
    artifact = artifacts.write(
        "release",
        lambda folder: write_folder(folder, source, about),
        corpus=about.name,
        version=release.version,
        as_of=about.as_of,
        **erased,
    )
    kept = False
    try:
        with run.step():
            if datasets.not_erased(release.corpus, inputs) != remaining:
                return False
            attach_files(release, artifact)
            run.end()
        kept = True
    finally:
        if not kept:
            artifacts.delete(artifact)
    return True
