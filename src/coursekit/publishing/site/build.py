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

from ..execution.pages import Execution
from ..source.course import read_course
from ..source.files import lock_course
from ..source.settings import Settings
from .callouts import box_callouts
from .configuration import configure
from .delivery import deliver
from .draft import Draft
from .figures import prepare_pictures
from .launch import downloads, launch_links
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

    def find_outdated(self, app: Sphinx, env: BuildEnvironment, *changes: set[str]) -> list[str]:
        course = self._course
        self._execution = Execution(course, _LOG.info)
        if not self._makes_site:
            return list(course.pages)
        self._search = SearchGuard(app.builder)
        self._draft = Draft(Path(app.outdir), env, course)
        return self._draft.begin()

    def supply_notebook(self, app: Sphinx, docname: str, source: list[str]) -> None:
        self._execution.wait_for(docname)
        layout = Layout(self._course.pages[docname], self._course, app.builder)
        source[0] = json.dumps(layout.notebook())
        # Sphinx keeps this between builds, until it reads the page again.
        app.env.metadata[docname]["assets"] = layout.assets

    def complete_doctree(self, app: Sphinx, doctree: nodes.document) -> None:
        page = self._course.pages[app.env.docname]
        box_callouts(doctree)
        self._course.faults += [*typeset(doctree, page), *prepare_pictures(doctree, page)]

    def stop_on_faults(self, app: Sphinx, env: BuildEnvironment) -> None:
        self._execution.wait_for_all()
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
        files: dict[str, Path | bytes] = {".nojekyll": b"", **self._draft.files()}
        deliver(files | downloads(self._course), Path(self._site))
        # Sphinx is about to say where the pages are.
        app.outdir = self._site
        # A page that drew a warning is rebuilt, so that a strict build after this one fails.
        if not has_warned:
            self._draft.finish()
