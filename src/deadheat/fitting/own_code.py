"""Whether a worker holds the same version of the user's modules as the calling process.

A worker imports them itself, once. It misses a later reload or a changed global, and it may see an
edit that the caller has not loaded.
"""

import os
import pkgutil
import platform
from contextlib import suppress
from dataclasses import dataclass

from deadheat.fitting.cache import before_fitting
from deadheat.fitting.fingerprint import fingerprint

# Checked before this process's first fit, which may itself change a counter or a memo.
_CONFIRMED: set[str] = set()


@dataclass(frozen=True)
class OwnCode:
    """`names` lead to the user's classes, functions and modules that a model refers to."""

    names: tuple[str, ...]
    digest: str
    process: tuple[int, str]

    @classmethod
    def behind(cls, value: object) -> "OwnCode | None":
        """None if there is no such code, or its state cannot be read."""
        names: set[str] = set()
        with suppress(Exception):
            fingerprint(value, packages=False, own_names=names)
            if names:
                listed = tuple(sorted(names))
                return cls(listed, before_fitting(_digest(listed)), _this_process())
        return None

    def current_digest(self) -> str:
        return _digest(self.names)

    def is_loaded_here(self) -> bool:
        if self.process == _this_process() or self.digest in _CONFIRMED:
            return True
        with suppress(Exception):
            if self.current_digest() == self.digest:
                _CONFIRMED.add(self.digest)
        return self.digest in _CONFIRMED


def _digest(names: tuple[str, ...]) -> str:
    return fingerprint(list(map(pkgutil.resolve_name, names)), packages=False)


def _this_process() -> tuple[int, str]:
    return os.getpid(), platform.node()
