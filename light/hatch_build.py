"""Takes the version and the requirements from the full distribution, so that the two cannot drift apart."""

import tomllib
from pathlib import Path
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.requirements import Requirement


class FromTheFullDistribution(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        full = tomllib.loads(Path(self.root, "../pyproject.toml").read_text("utf-8"))["project"]
        required = {Requirement(line).name: line for line in full["dependencies"]}
        extras = {
            extra: [required.pop(name) for name in names] for extra, names in self.config["extras"].items()
        }
        metadata["version"] = full["version"]
        metadata["dependencies"] = list(required.values())
        metadata["optional-dependencies"] = extras | {"s3": full["optional-dependencies"]["s3"]}
