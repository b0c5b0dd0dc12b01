"""Keep generated files whole when a build is killed or another runs beside it."""

import os
from collections.abc import Callable
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

# `jupyter-book clean` spares this folder unless it is given --all.
CACHE = "_build/.jupyter_cache"


def write_atomically(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.{os.getpid()}.part")
    unfinished.write_bytes(content.encode() if isinstance(content, str) else content)
    unfinished.replace(path)


def keep_only(folder: Path, names: set[str]) -> None:
    for path in folder.glob("*"):
        if path.name not in names:
            path.unlink()


def lock_course(root: Path, report: Callable[[str], None]) -> BaseFileLock:
    """Wait for any other build or sync. The system frees the lock if its holder is killed."""
    lock = FileLock(root / "_build" / ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        report("Waiting for another build or sync of this course to finish")
        lock.acquire()
    return lock
