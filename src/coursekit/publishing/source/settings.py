"""Read `_config.yml`, and refuse any of Jupyter Book's settings that would have no effect here."""

import difflib
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import yaml

from .address import Address
from .errors import CourseError, Faults
from .files import read_text

WITHHOLD = "withhold_solutions"
_ONLY_CHANGED = "pages run only when their code or data changed"
_FOOTER = "put a link in html.extra_footer instead"
_SCRIPT = "add the service's script under sphinx.config.html_js_files instead"
_LAUNCH = "pages offer Binder, Colab and a download; set repository.url instead"
_OFF = [False, "", [], {}]
# The values that can be honoured, and what to do instead of any other.
_LIMITED: dict[str, tuple[list[object], str]] = {
    "only_build_toc_files": ([True], "list every page in _toc.yml, by name or by glob"),
    "execute.execute_notebooks": (["auto", "cache", "force"], f"use cache: {_ONLY_CHANGED}"),
    "execute.exclude_patterns": (_OFF, f"remove it, or the page from _toc.yml: {_ONLY_CHANGED}"),
    "execute.allow_errors": (_OFF, "catch the exception in its cell and print it instead"),
    "execute.raise_on_error": ([True], "remove it: a cell that fails always stops the build"),
    "execute.show_tb": ([True], "remove it: a cell that fails always shows its traceback"),
    "execute.eval_regex": (_OFF, "print the value from a code cell instead of using {eval}"),
    "parse.myst_extended_syntax": (_OFF, "use parse.myst_enable_extensions instead"),
    "parse.myst_dmath_double_inline": ([True], "remove it: JupyterLab always allows this"),
    "html.use_*_button": (_OFF, f"the repository holds the solutions; if it is public, {_FOOTER}"),
    "html.navbar_footer_text": (_OFF, "use html.extra_footer instead"),
    "html.extra_navbar": (_OFF, "use html.extra_footer instead"),
    "html.home_page_in_navbar": ([True], "remove it: the title above the menu always leads home"),
    "html.*google_analytics_id": (_OFF, _SCRIPT),
    "html.analytics.plausible_analytics_domain": (_OFF, _SCRIPT),
    "html.analytics.plausible_analytics_url": (["", "https://plausible.io/js/script.js"], _SCRIPT),
    "html.comments.*": (_OFF, _SCRIPT),
    "launch_buttons.notebook_interface": (["jupyterlab", "classic"], "use jupyterlab or classic"),
    "launch_buttons.jupyterhub_url": (_OFF, f"{_LAUNCH}, or run `coursekit start` on the hub"),
    "launch_buttons.deepnote_url": (_OFF, _LAUNCH),
    "launch_buttons.thebe": (_OFF, _LAUNCH),
    "repository.path_to_book": (_OFF, "keep the course at the root of its repository instead"),
    "sphinx.config.html_theme": (["furo"], "use furo, and restyle it with html_theme_options"),
    "sphinx.config.html_copy_source": ([False], "remove it: a page's source holds its solutions"),
    "sphinx.config.html_math_renderer": ([], "remove it: the build typesets the formulas"),
    "sphinx.config.mathjax*": ([], r"define macros with \newcommand in the page instead"),
    "sphinx.config.nb_execution_*": ([], "use the settings under `execute` instead"),
    "sphinx.config.nb_custom_formats*": ([], "convert the pages with `jupytext --to md:myst`"),
}
_TYPES: dict[str, tuple[Any, str]] = {
    **dict.fromkeys(
        ["execute", "html", "launch_buttons", "parse", "repository", "sphinx", "sphinx.config"],
        (dict, "a group of settings, indented under it"),
    ),
    **dict.fromkeys(
        [WITHHOLD, "exclude_patterns", "parse.myst_enable_extensions", "sphinx.extra_extensions"],
        (list, "a list, as [a, b]"),
    ),
    **dict.fromkeys(["repository.url", "html.baseurl", "execute.cache"], (str, "text")),
    "execute.timeout": (int | float, "a number of seconds"),
}


class Settings:
    def __init__(self, root: Path, file: str | Path = "_config.yml") -> None:
        self.file = Path(file).name
        try:
            self.text = read_text(root, file)
            self._values = dict(_flattened(yaml.safe_load(self.text)))
        except yaml.YAMLError as error:
            raise CourseError(f"{self.file} is malformed: {error}") from error
        Faults(CourseError(f"{self.file}: {problem}") for problem in self._problems()).report()
        self.address = Address.from_settings(self.get, self.file)
        # `jupyter-book clean` spares this folder unless it is given --all.
        self.cache: Path = root / (self.get("execute.cache") or "_build/.jupyter_cache")
        self.withheld: list[str] = self.get(WITHHOLD) or []
        self.myst_extensions = frozenset(
            ["dollarmath", "colon_fence", *(self.get("parse.myst_enable_extensions") or [])]
        )

    def get(self, key: str) -> Any:
        """The value of a key such as `execute.timeout`, or None."""
        return self._values.get(key)

    def _problems(self) -> Iterator[str]:
        for key, value in self._values.items():
            if key in _TYPES and value is not None and not isinstance(value, _TYPES[key][0]):
                yield f"{key} is {value!r}; it must be {_TYPES[key][1]}"
            for pattern, (allowed, advice) in _LIMITED.items():
                is_refused = value not in [None, *allowed] and not isinstance(value, dict)
                if fnmatchcase(key, pattern) and is_refused:
                    yield f"{key} cannot be {value!r} in this course; {advice}"
            # A slip here would publish solutions, so nothing that looks like one is passed over.
            name = key.rpartition(".")[2].lower()
            if key != WITHHOLD and difflib.get_close_matches(name, [WITHHOLD, "withhold"], 1, 0.75):
                yield f"found the setting {key}; is {WITHHOLD} meant, with no indent?"
        top = yaml.compose(self.text)
        keys = [key.value for key, _ in top.value] if isinstance(top, yaml.MappingNode) else []
        for key in sorted({key for key in keys if keys.count(key) > 1}):
            yield f"{key} is set twice, and only the second would count; merge the two"


def _flattened(group: object, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in group.items() if isinstance(group, dict) else []:
        yield f"{prefix}{name}", value
        yield from _flattened(value, f"{prefix}{name}.")
