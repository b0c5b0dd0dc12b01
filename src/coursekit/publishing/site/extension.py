"""Wire the course to Sphinx's events. Named under `extensions` in `_config.yml`."""

import gc
import json
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from filelock import BaseFileLock
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

from ..course import Course, read_course
from ..errors import CourseError
from ..execution import execute
from ..files import CACHE, keep_only, lock_course, write_atomically
from ..notebooks import serialise
from ..student import student_notebook
from .boxes import Box, GatherBoxes, depart_box, searchable, visit_box
from .explorers import ExplorerFiles
from .figures import visit_image
from .freshness import BuiltSite
from .launch import download_path, launch_links
from .layout import Layout
from .maths import TypesetMaths, share_glyphs, visit_formula

_HERE = Path(__file__).parent
_LOG = logging.getLogger(__name__)


def setup(app: Sphinx) -> dict[str, Any]:
    # A build makes millions of long-lived objects, and rescanning them costs a tenth of its time.
    gc.freeze()
    gc.set_threshold(50_000)
    build = _Build()
    # Jupyter Book always passes this setting, for an extension that the course does not load.
    app.add_config_value("comments_config", {}, "")
    app.connect("config-inited", build.take_lock)
    app.connect("config-inited", _configure, priority=400)
    app.connect("builder-inited", _choose_dark_code_colours, priority=400)
    app.connect("builder-inited", _keep_secrets_out_of_search)
    app.connect("env-get-outdated", build.prepare)
    app.connect("source-read", build.supply_notebook)
    app.connect("html-page-context", build.complete_page)
    app.connect("build-finished", build.finish, priority=900)
    app.add_node(Box, html=(visit_box, depart_box))
    app.add_node(nodes.image, override=True, html=(visit_image, None))
    app.add_transform(GatherBoxes)
    app.add_transform(TypesetMaths)
    app.add_html_math_renderer("typeset", (visit_formula, None), (visit_formula, None))
    app.add_css_file("course.css", priority=900)
    app.add_js_file("course.js")
    app.add_js_file("explorers.js")
    return {"parallel_read_safe": False, "parallel_write_safe": True}


def read_notebook(text: str) -> nbformat.NotebookNode:
    """MyST-NB's reader for pages, whose text `supply_notebook` has replaced."""
    notebook: nbformat.NotebookNode = nbformat.from_dict(json.loads(text))
    return notebook


def _configure(app: Sphinx, config: Config) -> None:
    """Settings that the extension depends on, and that `_config.yml` must not undo."""
    config.nb_custom_formats = {".md": f"{__name__}.read_notebook"}
    # Pages reach MyST-NB with their outputs, so it has nothing to execute.
    config.nb_execution_mode = "off"
    # A page's source holds its solutions.
    config.html_copy_source = False
    config.html_math_renderer = "typeset"
    config.myst_heading_anchors = 3
    # No figure is numbered, and looking for one would load every page in every build.
    config.numfig = False
    config.html_logo = config.html_logo or str(_HERE / "static/mark.svg")
    config.html_favicon = config.html_favicon or str(_HERE / "static/mark.svg")
    config.templates_path = [*config.templates_path, str(_HERE / "templates")]
    config.html_static_path = [*config.html_static_path, str(_HERE / "static")]


def _choose_dark_code_colours(app: Sphinx) -> None:
    # Furo's setting does not exist yet when Sphinx reads `_config.yml`.
    app.config.pygments_dark_style = "a11y-high-contrast-dark"


def _keep_secrets_out_of_search(app: Sphinx) -> None:
    # Sphinx 7 has no way to mark a node as not for the index.
    if index_page := getattr(app.builder, "index_page", None):
        app.builder.index_page = lambda name, doctree, title: index_page(  # type: ignore[attr-defined]
            name, searchable(doctree), title
        )


class _Build:
    """The course as one run of Sphinx sees it."""

    lock: BaseFileLock
    course: Course
    explorers: ExplorerFiles
    notebooks: dict[str, str]
    site: BuiltSite

    def take_lock(self, app: Sphinx, config: Config) -> None:
        """Before Sphinx loads its saved state, which another build may be about to replace."""
        self.lock = lock_course(Path(app.srcdir), _LOG.info)

    def prepare(self, app: Sphinx, env: BuildEnvironment, *changes: set[str]) -> list[str]:
        """Execute the pages, and name those whose content changed."""
        try:
            self.course = course = read_course(Path(app.srcdir))
            execute(course, _LOG.info)
            self.explorers = ExplorerFiles(course.root / CACHE / "explorers")
            self.notebooks = {
                name: json.dumps(
                    Layout(page, self.explorers, page.name in course.withheld).notebook()
                )
                for name, page in course.pages.items()
            }
        except CourseError as error:
            # Any other exception would be buried under two tracebacks of Sphinx's own.
            raise SystemExit(f"\n{error}") from None
        self.site = BuiltSite(app, course, self.notebooks)
        return self.site.begin()

    def supply_notebook(self, app: Sphinx, docname: str, source: list[str]) -> None:
        source[0] = self.notebooks[docname]

    def complete_page(
        self,
        app: Sphinx,
        pagename: str,
        template: str,
        context: dict[str, Any],
        doctree: nodes.document | None,
    ) -> None:
        page = self.course.pages.get(pagename)
        if page is None:
            return
        context["body"] = share_glyphs(context["body"])
        context["has_solutions"] = page.exercises and page.name not in self.course.withheld
        if page.code_cells:
            context["launch_links"] = launch_links(page, self.course, context["pathto"])

    def finish(self, app: Sphinx, failure: Exception | None) -> None:
        if failure is None and app.builder.format == "html":
            for page in self.course.notebook_pages:
                notebook = serialise(student_notebook(page, self.course))
                write_atomically(Path(app.outdir, download_path(page)), notebook)
            # GitHub Pages would otherwise drop the folders whose names start with an underscore.
            Path(app.outdir, ".nojekyll").touch()
            self.explorers.publish(Path(app.outdir))
            keep_only(Path(app.outdir, "_images"), {name for _, name in app.env.images.values()})
            # A page that drew a warning is rebuilt, so that a second strict build fails too.
            if not app._warncount:
                self.site.finish()
        self.lock.release()
