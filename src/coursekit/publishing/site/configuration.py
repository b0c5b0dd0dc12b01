"""Turn the course's settings into Sphinx's, where Jupyter Book would drop or undo them."""

from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config

from ..source.settings import Settings

_HERE = Path(__file__).parent


def load_further_extensions(app: Sphinx, settings: Settings) -> None:
    """Jupyter Book adds these to its own list, which `sphinx.config.extensions` replaces."""
    names = [
        *(settings.get("sphinx.extra_extensions") or []),
        *(settings.get("sphinx.local_extensions") or {}),
    ]
    for name in names + ["sphinxcontrib.bibtex"] * bool(settings.get("bibtex_bibfiles")):
        app.setup_extension(name)
    # Jupyter Book always passes this setting, for an extension that the course does not load.
    if "comments_config" not in app.config.values:
        app.add_config_value("comments_config", {}, "")


def configure(config: Config, settings: Settings, docnames: list[str]) -> None:
    config.include_patterns = [f"{docname}.md" for docname in docnames]
    config.external_toc_exclude_missing = False
    config.nb_custom_formats = {".md": f"{__package__}.extension.read_notebook"}
    # Pages reach MyST-NB with their outputs, so it has nothing to execute.
    config.nb_execution_mode = "off"
    config.nb_render_markdown_format = "myst"
    config.myst_enable_extensions = sorted(settings.myst_extensions)
    config.myst_dmath_double_inline = True
    config.myst_heading_anchors = 6
    # Jupyter Book switches this on, and it loads every page in every build.
    config.numfig = bool(settings.get("sphinx.config.numfig"))
    # A page's source holds its solutions.
    config.html_copy_source = False
    config.html_math_renderer = "typeset"
    config.html_theme = "furo"
    config.html_theme_options = {
        "announcement": settings.get("html.announcement") or "",
        **(settings.get("sphinx.config.html_theme_options") or {}),
    }
    config.html_context = config.html_context | {"extra_footer": settings.get("html.extra_footer")}
    config.html_logo = config.html_logo or str(_HERE / "static/mark.svg")
    config.html_favicon = config.html_favicon or str(_HERE / "static/mark.svg")
    config.templates_path = [*config.templates_path, str(_HERE / "templates")]
    config.html_static_path = [*config.html_static_path, str(_HERE / "static")]


def choose_dark_code_colours(app: Sphinx, settings: Settings) -> None:
    # Furo's setting does not exist yet when Sphinx reads `_config.yml`.
    style = settings.get("sphinx.config.pygments_dark_style")
    app.config.pygments_dark_style = style or "a11y-high-contrast-dark"
