"""Digests of what a build depends on. Whatever is kept between builds is keyed on these."""

import hashlib
import sys
from functools import cache
from pathlib import Path

from ...files import file_digest


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


@cache
def libraries() -> str:
    """Python, and the version of everything installed in it."""
    # These folders are named after a library and its version. Reading them would slow every build.
    installed = {about.name for folder in sys.path for about in Path(folder).glob("*.*-info")}
    return digest(sys.version, sorted(installed))


@cache
def publisher() -> str:
    """The code that reads and renders pages: this package's, and its libraries."""
    own = sorted(path for path in Path(__file__).parents[1].rglob("*.*") if path.suffix != ".pyc")
    return digest(libraries(), [file_digest(path) for path in own])
