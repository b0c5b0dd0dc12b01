"""Save a user's file before anything replaces it."""

from datetime import datetime
from itertools import count
from pathlib import Path

from ..files import write_atomically

# Not hidden, because JupyterLab would not show it.
_FOLDER = "previous-versions"


class Previous:
    """Each run has a folder of its own, which is made when the first file is saved."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        stamp = datetime.now().strftime("%Y-%m-%d")
        places = (folder / _FOLDER / f"{stamp}-{n}" for n in count(1))
        self.place = next(place for place in places if not place.exists())

    def save(self, file: Path) -> Path:
        copy = self.place / file.relative_to(self.folder)
        write_atomically(copy, file.read_bytes(), durable=True)
        return copy
