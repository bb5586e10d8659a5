"""Holding a system to what its kind declares."""

from collections.abc import Sequence

from ctrlsum.control import Request
from ctrlsum.control.request import BUCKET_STARTS
from ctrlsum.systems.base import Output, System
from ctrlsum.systems.catalogue import SYSTEM_KINDS
from ctrlsum.systems.kind import SystemKind


class DeclaredSystem:
    """Refuses the controls that a kind does not support, and names its plugin in signatures and errors."""

    def __init__(self, kind: SystemKind, system: System) -> None:
        self.kind = kind
        self.system = system
        self.buckets: Sequence[int] = getattr(system, "buckets", BUCKET_STARTS)

    def signature(self, control: str) -> str:
        self.kind.require_controls([control])
        with SYSTEM_KINDS.running(self.kind.name):
            parts = [self.system.signature(control)]
            if package := SYSTEM_KINDS.package_of(self.kind.name):
                parts.append(f"plugin:{package}")
            return "|".join(parts)

    def summarize(self, requests: Sequence[Request]) -> list[Output]:
        self.kind.require_controls(request.control for request in requests)
        with SYSTEM_KINDS.running(self.kind.name):
            outputs = list(self.system.summarize(requests))
            if len(outputs) != len(requests) or not all(isinstance(output, Output) for output in outputs):
                raise ValueError("summarize() must return one Output for each request.")
        return outputs
