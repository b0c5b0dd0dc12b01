"""Decide which pages of the built site are out of date, by content and never by file time."""

import json
import shutil
from pathlib import Path

from sphinx.application import Sphinx

from ..course import Course
from ..files import write_atomically
from ..fingerprints import digest, file_digest, publisher
from .launch import binder_repository


class BuiltSite:
    """A record of what each page was made from, written only when a build has finished cleanly."""

    def __init__(self, app: Sphinx, course: Course, notebooks: dict[str, str]) -> None:
        self._env, self._folder = app.env, Path(app.outdir)
        self._record = Path(app.doctreedir, f"built-{app.builder.name}.json")
        self._shared = digest(
            [(course.root / name).read_bytes() for name in ("_config.yml", "_toc.yml")],
            # Every page's menu shows every title, and only a page with code has a notebook.
            [(page.title, bool(page.code_cells)) for page in course.pages.values()],
            binder_repository(course),
            publisher(),
        )
        self._notebooks = {docname: digest(notebook) for docname, notebook in notebooks.items()}

    def begin(self) -> list[str]:
        """Return the pages to rebuild. They stay out of date if this build is killed or fails."""
        before = json.loads(self._record.read_bytes()) if self._record.exists() else {}
        if before.get("shared") != self._shared or not self._files().issuperset(before["files"]):
            self._record.unlink(missing_ok=True)
            # Sphinx deletes nothing, so a removed page or a withheld solution would live on in
            # its HTML, its pictures and the search index.
            shutil.rmtree(self._folder)
            self._folder.mkdir()
            before = {"pages": {}}
        current = {name: d for name, d in self._pages().items() if before["pages"].get(name) == d}
        self._write(current)
        return [docname for docname in self._notebooks if docname not in current]

    def finish(self) -> None:
        self._write(self._pages())

    def _pages(self) -> dict[str, str]:
        return {name: digest(own, self._attached(name)) for name, own in self._notebooks.items()}

    def _attached(self, docname: str) -> list[str]:
        """The pictures and downloads that Sphinx met when it last read the page."""
        paths = [Path(self._env.srcdir, name) for name in self._env.dependencies.get(docname, [])]
        return [file_digest(path) for path in sorted(paths) if path.is_file()]

    def _files(self) -> set[str]:
        return {path.relative_to(self._folder).as_posix() for path in self._folder.rglob("*")}

    def _write(self, pages: dict[str, str]) -> None:
        record = {"shared": self._shared, "pages": pages, "files": sorted(self._files())}
        write_atomically(self._record, json.dumps(record))
