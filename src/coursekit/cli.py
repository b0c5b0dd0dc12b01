"""The `coursekit` command."""

import argparse
import sys
from functools import partial
from importlib.metadata import version
from io import TextIOWrapper
from pathlib import Path
from typing import cast

from .publishing.source.errors import CourseError
from .workbook.edition import Edition
from .workbook.notebook_files import Unreadable
from .workbook.progress import progress
from .workbook.start import start
from .workbook.update import update


def main() -> None:
    parser = argparse.ArgumentParser(prog="coursekit", description="Margins and Kernels")
    parser.add_argument(
        "--version", action="version", version=f"coursekit {version('margins-and-kernels')}"
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    for name, run, purpose in [
        ("start", _start, "copy the lessons to a folder of your own; keeps what is there"),
        ("progress", _progress, "show which exercises are right, and where to go on"),
        ("update", _update, "bring your notebooks up to date, and keep your work"),
    ]:
        learners = commands.add_parser(name, help=purpose)
        learners.add_argument("folder", metavar="DIR", type=Path)
        learners.set_defaults(run=run)

    sync = commands.add_parser("sync", help="write the notebooks from book/")
    sync.add_argument("--check", action="store_true", help="write nothing; fail on any difference")
    sync.set_defaults(run=_sync)

    new = commands.add_parser("new", help="start a page, and list it in _toc.yml")
    new.add_argument("address", metavar="PART/PAGE")
    new.set_defaults(run=_new)

    runtime = commands.add_parser("runtime", help="fetch what lets readers answer in the page")
    runtime.set_defaults(run=_runtime)

    release = commands.add_parser("release", help="write what a class may see, ready to push")
    release.add_argument("folder", metavar="DIR", type=Path)
    release.set_defaults(run=_release)

    grade = commands.add_parser("grade", help="mark a folder or a zip of students' notebooks")
    grade.add_argument("submissions", metavar="FOLDER", type=Path)
    grade.add_argument("--out", metavar="DIR", type=Path, required=True)
    grade.add_argument(
        "--timeout", metavar="SECONDS", type=_positive, default=30, help="for each cell (30)"
    )
    grade.add_argument(
        "--no-sandbox", action="store_true", help="let students' code do all that you can do"
    )
    grade.set_defaults(run=_grade)

    arguments = parser.parse_args()
    # Titles and students' names have letters that a pipe on Windows cannot encode.
    cast(TextIOWrapper, sys.stdout).reconfigure(errors="replace")
    try:
        arguments.run(arguments)
    except (CourseError, Unreadable, OSError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("Interrupted. Run the same command again to finish.")
    except ModuleNotFoundError as error:
        sys.exit(f"{error}. This command needs the book extra: pip install '.[book]' in a clone.")


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, but got {text!r}")
    return int(text)


def _sync(arguments: argparse.Namespace) -> None:
    # Imported on use, because a learner's installation has no Jupytext or Sphinx.
    from .publishing.notebooks.sync import sync

    changed = sync(Path.cwd(), print, write=not arguments.check)
    if changed and arguments.check:
        raise CourseError("\n  ".join(["Out of date; run `coursekit sync`:", *changed]))
    for name in changed:
        print(f"{'Wrote' if Path(name).exists() else 'Removed'} {name}")
    if not changed:
        print("The notebooks are up to date.")


def _new(arguments: argparse.Namespace) -> None:
    from .publishing.source.scaffold import new_page

    print(f"Wrote {new_page(Path(), arguments.address)}, and listed it in _toc.yml.")


def _runtime(arguments: argparse.Namespace) -> None:
    from .publishing.site.runtime import Runtime

    Runtime(Path()).fetch(print)


def _release(arguments: argparse.Namespace) -> None:
    from .teaching.release import release

    release(Path.cwd(), arguments.folder, print)


def _grade(arguments: argparse.Namespace) -> None:
    from .teaching.grade import grade
    from .teaching.sandbox import Sandbox

    hidden = [arguments.submissions, arguments.out]
    sandbox = Sandbox(arguments.timeout, hidden, is_enclosed=not arguments.no_sandbox)
    grade(arguments.submissions, arguments.out, sandbox, partial(print, flush=True))


def _start(arguments: argparse.Namespace) -> None:
    print("\n".join(start(arguments.folder, Edition())))


def _progress(arguments: argparse.Namespace) -> None:
    print(progress(arguments.folder))


def _update(arguments: argparse.Namespace) -> None:
    if faults := update(arguments.folder, Edition(), print):
        sys.exit("\n".join(map(str, faults)))
