"""Kombu's filesystem transport, made safe for a reader that polls while a writer writes."""

import time
import uuid
from pathlib import Path
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps


class Channel(filesystem.Channel):
    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:
        # The stock channel writes under the final name, and a half-written message kills the worker.
        path = Path(self.data_folder_out, f"{time.time_ns()}_{uuid.uuid4()}.{queue}.msg")
        partial = path.with_suffix(".partial")
        partial.write_text(dumps(payload))
        partial.rename(path)


class Transport(filesystem.Transport):
    Channel = Channel
