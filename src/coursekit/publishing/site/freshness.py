"""Decide which pages of the built site are out of date, by content and never by file time."""

import json
import shutil
from pathlib import Path

from ..course import Course
from ..files import write_atomically
from ..fingerprints import digest, publisher
from .launch import binder_repository


class BuiltSite:
    """A record of what each page was made from, written only when a build has finished cleanly."""

    def __init__(
        self, course: Course, notebooks: dict[str, str], folder: Path, record: Path
    ) -> None:
        self._folder, self._record = folder, record
        self._shared = digest(
            [(course.root / name).read_bytes() for name in ("_config.yml", "_toc.yml")],
            # Every page's menu shows every title.
            [page.title for page in course.pages.values()],
            binder_repository(course),
            publisher(),
        )
        self._pages = {docname: digest(notebook) for docname, notebook in notebooks.items()}

    def begin(self) -> list[str]:
        """Return the pages to rebuild. They stay out of date if this build is killed or fails."""
        before = json.loads(self._record.read_bytes()) if self._record.exists() else {}
        if before.get("shared") != self._shared:
            self._record.unlink(missing_ok=True)
            # Sphinx deletes nothing, so a removed page or a withheld solution would live on in
            # its HTML, its pictures and the search index.
            shutil.rmtree(self._folder)
            self._folder.mkdir()
            before = {"pages": {}}
        current = {name: d for name, d in self._pages.items() if before["pages"].get(name) == d}
        self._write(current)
        return [docname for docname in self._pages if docname not in current]

    def finish(self) -> None:
        self._write(self._pages)

    def _write(self, pages: dict[str, str]) -> None:
        write_atomically(self._record, json.dumps({"shared": self._shared, "pages": pages}))
