"""Runs Python functions on one library or the other, each in a process of its own."""

import multiprocessing
import os
import sysconfig
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import ParamSpec, Self, TypeVar

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build/clients"

NAME = "libpaimon_ftindex_ffi.so"
TARN = ROOT / "bin" / NAME
NATIVE = Path(sysconfig.get_path("platlib"), "paimon_ftindex", NAME).resolve()
VARIABLE = "PAIMON_FTINDEX_LIB_PATH"

P = ParamSpec("P")
T = TypeVar("T")


def loaded() -> set[Path]:
    """Returns the full-text libraries that this process has mapped."""
    maps = Path("/proc/self/maps").read_text().splitlines()
    return {Path(line.split(maxsplit=5)[5]) for line in maps if line.endswith(NAME)}


def writer_of(archive: Path) -> Path:
    """Returns the library that wrote an archive, by its first bytes."""
    start = archive.read_bytes()[:12]
    if start.startswith(b"PFTIDX01"):
        return NATIVE
    if start.endswith(b"tarn"):
        return TARN
    raise ValueError(f"{archive} is not a full-text archive")


def _choose(library: Path) -> None:
    os.environ[VARIABLE] = str(library)


class Client:
    """A Python process that runs on one library."""

    def __init__(self, library: Path) -> None:
        self._library = library
        self._process = ProcessPoolExecutor(
            1, multiprocessing.get_context("spawn"), _choose, (library,)
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.shutdown()

    def run(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Calls a function there. A wrong path silently loads the native library, so it checks."""
        result = self._process.submit(function, *args, **kwargs).result()
        if (found := self._process.submit(loaded).result()) != {self._library}:
            raise RuntimeError(f"the process loaded {found}, not {self._library}")
        return result
