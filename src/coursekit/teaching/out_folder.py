"""The folder of reports, in which a lecturer may have edited a table or a feedback page."""

import hashlib
import json
from pathlib import Path

from ..files import file_digest, write_atomically
from ..workbook.previous import Previous


class OutFolder:
    """Replaces or removes what an earlier run wrote, and first saves any file that was edited."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._record = folder, folder / ".written.json"
        self._before = json.loads(self._record.read_bytes()) if self._record.exists() else {}
        self._now: dict[str, str] = {}
        self._previous = Previous(folder)
        self.saved: list[Path] = []

    def write(self, name: str, content: bytes) -> None:
        self._now[name] = hashlib.sha256(content).hexdigest()
        self._save_if_edited(name)
        write_atomically(self._folder / name, content)

    def finish(self) -> None:
        """A page for a withdrawn file would otherwise be returned with the others."""
        for name in self._before.keys() - self._now.keys():
            self._save_if_edited(name)
            (self._folder / name).unlink(missing_ok=True)
        write_atomically(self._record, json.dumps(self._now))

    def _save_if_edited(self, name: str) -> None:
        path = self._folder / name
        if path.exists() and file_digest(path) not in (self._before.get(name), self._now.get(name)):
            self.saved.append(self._previous.save(path))
