"""Making many calls: in parallel, within a cap, and never twice."""

import json
import tempfile
from collections import deque
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path
from typing import Protocol

from platformdirs import user_cache_dir

from ctrlsum.chat.calls import Call, CapReached, ChatError, ChatModel, PassingError, Reply

# A run stops once this many calls have failed with no reply between them.
FAILURES_IN_A_ROW = 3
# An estimate can be short, so the cap keeps this much room for each token that is estimated.
MARGIN = 1.5
LOOKED_UP_AT_ONCE = 500


class Backend(Protocol):
    # Where the model runs. It is part of what a reply is cached under.
    place: str
    # What a signature calls that place. It is never an address, which may be private.
    signature: str
    parallel: int

    def send(self, model: ChatModel, call: Call) -> Reply:
        """Raises `ChatError`."""


class Cache(Protocol):
    def find(self, keys: Collection[str]) -> dict[str, Reply]: ...

    def keep(self, key: str, reply: Reply) -> None: ...


class FolderCache:
    """A file for each reply. It holds no prompt and no key."""

    def __init__(self, folder: Path | str | None = None) -> None:
        self.folder = Path(folder or Path(user_cache_dir("sumlab"), "chat"))

    def find(self, keys: Collection[str]) -> dict[str, Reply]:
        paths = {key: self.folder / f"{key}.json" for key in keys}
        return {key: Reply(**json.loads(path.read_bytes())) for key, path in paths.items() if path.exists()}

    def keep(self, key: str, reply: Reply) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=self.folder, delete=False) as file:
            json.dump(asdict(reply), file)
        Path(file.name).replace(self.folder / f"{key}.json")


@dataclass
class Budget:
    """The tokens that a run has used, and the most that it may. A cached reply uses none."""

    cap: int | None = None
    tokens_in: int = 0
    tokens_out: int = 0
    calls: int = 0

    @property
    def tokens(self) -> int:
        return self.tokens_in + self.tokens_out

    def allows(self, more: int) -> bool:
        return self.cap is None or self.tokens + more <= self.cap

    def spend(self, reply: Reply) -> None:
        self.tokens_in += reply.tokens_in
        self.tokens_out += reply.tokens_out
        self.calls += 1


@dataclass(frozen=True)
class Estimate:
    """What the calls that are not cached would use. `tokens_out` is the most that they could."""

    calls: int = 0
    cached: int = 0
    tokens_in: int = 0
    tokens_out: int = 0

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(**{name: value + getattr(other, name) for name, value in asdict(self).items()})

    @property
    def tokens(self) -> int:
        return self.tokens_in + self.tokens_out

    @property
    def enough(self) -> int:
        """A cap that would let them all through."""
        return int(MARGIN * self.tokens_in) + self.tokens_out


class ChatClient:
    """One model at one backend. Only the caller's thread touches the cache and the budget."""

    def __init__(
        self, backend: Backend, model: ChatModel, cache: Cache | None = None, budget: Budget | None = None
    ) -> None:
        self.backend = backend
        self.model = model
        self.cache = cache or FolderCache()
        self.budget = budget or Budget()
        # It is called about once a second during `ask`, which stops if this raises.
        self.check_in: Callable[[], None] = lambda: None

    @property
    def signature(self) -> str:
        return f"{self.model.signature}|by:{self.backend.signature}"

    def key(self, call: Call) -> str:
        return call.key(self.backend.place, self.model)

    def estimate(self, calls: Iterable[Call]) -> Estimate:
        tokens = {self.key(call): call.tokens for call in calls}
        keys, cached = iter(tokens), set[str]()
        while some := list(islice(keys, LOOKED_UP_AT_ONCE)):
            cached.update(self.cache.find(some))
        new = [size for key, size in tokens.items() if key not in cached]
        return Estimate(len(new), len(cached), sum(new), len(new) * self.model.max_tokens)

    def ask(self, calls: Sequence[Call]) -> list[Reply]:
        """A reply to each call, in order.

        Raises `ChatError` if any call got none. The others are cached by then, so asking again resumes.
        """
        keys = [self.key(call) for call in calls]
        replies = self.cache.find(set(keys))
        waiting = deque(
            {key: call for key, call in zip(keys, calls, strict=True) if key not in replies}.items()
        )
        running: dict[Future[Reply], tuple[str, Call]] = {}
        errors: list[ChatError] = []
        in_a_row = 0
        with ThreadPoolExecutor(self.backend.parallel) as pool:
            try:
                while True:
                    stopped = in_a_row >= FAILURES_IN_A_ROW or not all(map(_is_passing, errors))
                    while waiting and not stopped and self._has_room(waiting[0], running.values()):
                        key, call = waiting.popleft()
                        running[pool.submit(self.backend.send, self.model, call)] = key, call
                    if not running:
                        break
                    for future in wait(running, 1, FIRST_COMPLETED).done:
                        key, _ = running.pop(future)
                        try:
                            replies[key] = self._keep(key, future.result())
                            in_a_row = 0
                        except ChatError as error:
                            errors.append(error)
                            in_a_row += 1
                    self.check_in()
            finally:
                # Calls that are under way will be paid for, even if the run has been stopped.
                for future, (key, _) in running.items():
                    if not future.exception():
                        self._keep(key, future.result())
        if errors:
            cause = min(errors, key=_is_passing)
            raise ChatError(f"{cause} The replies so far are kept, so trying again does only what is left.")
        if waiting:
            raise CapReached(
                f"The next call could pass the cap of {self.budget.cap:,} tokens, of which "
                f"{self.budget.tokens:,} are used. The replies so far are kept. Raise the cap to go on."
            )
        return [replies[key] for key in keys]

    def _has_room(self, new: tuple[str, Call], running: Collection[tuple[str, Call]]) -> bool:
        at_most = sum(int(MARGIN * call.tokens) + self.model.max_tokens for _, call in [new, *running])
        return len(running) < self.backend.parallel and self.budget.allows(at_most)

    def _keep(self, key: str, reply: Reply) -> Reply:
        # Such a request costs nothing, and may fit once the server's context has been widened.
        if reply.failure != "too_long":
            self.cache.keep(key, reply)
            self.budget.spend(reply)
        return reply


def _is_passing(error: ChatError) -> bool:
    return isinstance(error, PassingError)
