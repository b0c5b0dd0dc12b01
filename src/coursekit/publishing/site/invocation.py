"""What `jupyter-book build` was asked for. It tells Sphinx only part of that."""

from pathlib import Path

import click

from ..source.errors import CourseError
from ..source.settings import Settings

_BUILDERS = ("html", "dirhtml", "linkcheck")


def given_settings_and_builder(root: Path) -> tuple[Settings, str]:
    context = click.get_current_context(silent=True)
    if context is None:
        # Guessing at _config.yml could publish what another settings file withholds.
        raise CourseError("Only `jupyter-book build` can build this course: run `make site`.")
    asked = context.params
    if not Path(asked["path_source"]).is_dir():
        raise CourseError(
            "A page cannot be built alone. Run `jupyter-book build .`, which executes and "
            "renders only what changed."
        )
    builder = asked["custom_builder"] if asked["builder"] == "custom" else asked["builder"]
    if builder not in _BUILDERS:
        raise CourseError(
            f"The {builder} builder cannot show this course's folds and sliders. Use one of "
            f"{', '.join(_BUILDERS)} instead. For a PDF, print a page from the browser."
        )
    return Settings(
        root, Path(asked["config"]).absolute() if asked["config"] else "_config.yml"
    ), builder
