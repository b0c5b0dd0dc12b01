"""The steps of one build, in the order in which Sphinx reaches them."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

from ..execution.pages import execute
from ..source.course import read_course
from ..source.files import lock_course
from ..source.fingerprints import digest, publisher
from ..source.settings import Settings
from .callouts import box_callouts
from .configuration import configure
from .delivery import deliver
from .draft import Draft
from .explorers import ExplorerFiles
from .figures import prepare_pictures
from .launch import binder_repository, downloads, launch_links
from .layout import Layout
from .maths import share_glyphs, typeset
from .search import SearchGuard

_LOG = logging.getLogger(__name__)


class Build:
    def __init__(self, settings: Settings, builder: str, at_end: Callable[..., object]) -> None:
        self._settings, self._builder, self._at_end = settings, builder, at_end
        self._makes_site = builder != "linkcheck"
        self._written: set[str] = set()

    def start(self, app: Sphinx, config: Config) -> None:
        # Before Sphinx loads its saved state, which another build may be about to replace.
        self._at_end(lock_course(Path(app.srcdir), _LOG.info).release)
        self._course = read_course(Path(app.srcdir), self._settings, config.external_toc_path)
        readable = [
            name for name, page in self._course.pages.items() if page.cells or not page.faults
        ]
        if next(iter(self._course.pages)) not in readable:
            # Sphinx can do nothing without its first page.
            self._course.faults.report()
        configure(config, self._settings, readable)
        self._site = app.outdir
        own = Path(app.doctreedir, self._builder)
        draft = own / "draft" if self._makes_site else self._site.with_name(self._builder)
        for attribute, folder in [("doctreedir", own / "doctrees"), ("outdir", draft)]:
            folder.mkdir(parents=True, exist_ok=True)
            # Sphinx needs its own kind of path, which also passes for a string.
            setattr(app, attribute, type(app.outdir)(folder))

    def lay_out(self, app: Sphinx, env: BuildEnvironment, *changes: set[str]) -> list[str]:
        """Execute the pages, and name those whose content changed."""
        course = self._course
        execute(course, _LOG.info)
        explorers = ExplorerFiles(self._settings.cache / "explorers")
        layouts = [Layout(page, course, app.builder, explorers) for page in course.pages.values()]
        self._notebooks = {layout.page.docname: json.dumps(layout.notebook()) for layout in layouts}
        self._assets = {name: path for layout in layouts for name, path in layout.assets.items()}
        if not self._makes_site:
            return list(self._notebooks)
        self._search = SearchGuard(app.builder)
        shared = digest(
            self._settings.text,
            app.config.external_site_map.as_json(),
            # Every page's menu shows every title, and only a page with code has a notebook.
            [
                (p.docname, p.title, bool(p.code_cells), p.learner_files)
                for p in course.pages.values()
            ],
            binder_repository(course),
            publisher(),
        )
        self._draft = Draft(Path(app.outdir), env, shared, self._notebooks)
        return self._draft.begin()

    def supply_notebook(self, app: Sphinx, docname: str, source: list[str]) -> None:
        source[0] = self._notebooks[docname]

    def complete_doctree(self, app: Sphinx, doctree: nodes.document) -> None:
        page = self._course.pages[app.env.docname]
        box_callouts(doctree)
        self._course.faults += [*typeset(doctree, page), *prepare_pictures(doctree, page)]

    def stop_on_faults(self, app: Sphinx, env: BuildEnvironment) -> None:
        if self._course.faults:
            # Under -W, a warning that follows from one of them would be shown in their place.
            app.warningiserror = False
        self._course.faults.report()

    def complete_page(
        self, app: Sphinx, pagename: str, template: str, context: dict[str, Any], doctree: object
    ) -> None:
        if page := self._course.pages.get(pagename):
            self._written.add(pagename)
            context["body"] = share_glyphs(context["body"])
            context["has_solutions"] = page.exercises and not self._course.withholds(page)
            if page.code_cells:
                context["launch_links"] = launch_links(page, self._course, context["pathto"])

    def finish(self, app: Sphinx, failure: Exception | None) -> None:
        # Reading this private name outright means that its loss stops the build.
        has_warned = app._warncount > 0
        if failure or not self._makes_site or (has_warned and app.keep_going):
            return
        self._search.require_guarded(self._written, Path(app.outdir))
        # GitHub Pages would otherwise drop the folders whose names start with an underscore.
        files: dict[str, Path | bytes] = {".nojekyll": b"", **self._draft.files(), **self._assets}
        deliver(files | downloads(self._course), Path(self._site))
        # Sphinx is about to say where the pages are.
        app.outdir = self._site
        # A page that drew a warning is rebuilt, so that a strict build after this one fails.
        if not has_warned:
            self._draft.finish()
