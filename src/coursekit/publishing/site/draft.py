"""Sphinx writes a draft in a folder of ours. This decides, by content and never by file time,
which of the draft's pages are out of date."""

import json
import shutil
from pathlib import Path

from sphinx.environment import BuildEnvironment

from ..source.files import write_atomically
from ..source.fingerprints import digest, file_digest


class Draft:
    """Keeps a record of what each page was made from, until a build has finished cleanly."""

    def __init__(
        self, folder: Path, env: BuildEnvironment, shared: str, pages: dict[str, str]
    ) -> None:
        self._folder, self._env, self._shared = folder, env, shared
        self._record = folder.with_name("built.json")
        self._sources = {docname: digest(source) for docname, source in pages.items()}

    def begin(self) -> list[str]:
        """Return the pages to rebuild. They stay out of date if this build is killed or fails."""
        before = json.loads(self._record.read_bytes()) if self._record.exists() else {}
        if before.get("shared") != self._shared or not self._names() >= set(before["files"]):
            self._record.unlink(missing_ok=True)
            # Sphinx deletes nothing, so a removed page or a withheld solution would live on in
            # its HTML, its pictures and the search index.
            shutil.rmtree(self._folder)
            self._folder.mkdir()
            before = {"pages": {}}
        current = {name: d for name, d in self._pages().items() if before["pages"].get(name) == d}
        self._write(current)
        return [docname for docname in self._sources if docname not in current]

    def finish(self) -> None:
        self._write(self._pages())

    def files(self) -> dict[str, Path]:
        """Everything in the draft but the pictures and downloads that no page has any more."""
        in_use = {f"_images/{name}" for _, name in self._env.images.values()}
        in_use |= {f"_downloads/{name}" for _, name in self._env.dlfiles.values()}
        return {
            name: self._folder / name
            for name in self._names()
            if name in in_use or not name.startswith(("_images/", "_downloads/"))
        }

    def _pages(self) -> dict[str, str]:
        return {name: digest(own, self._attached(name)) for name, own in self._sources.items()}

    def _attached(self, docname: str) -> list[str]:
        """The pictures and downloads that Sphinx met when it last read the page."""
        paths = [Path(self._env.srcdir, name) for name in self._env.dependencies.get(docname, [])]
        return [file_digest(path) for path in sorted(paths) if path.is_file()]

    def _names(self) -> set[str]:
        paths = (path for path in self._folder.rglob("*") if path.is_file())
        return {path.relative_to(self._folder).as_posix() for path in paths}

    def _write(self, pages: dict[str, str]) -> None:
        record = {"shared": self._shared, "pages": pages, "files": sorted(self._names())}
        write_atomically(self._record, json.dumps(record))
