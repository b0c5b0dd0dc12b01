"""The `coursekit` command."""

import argparse
import sys
from pathlib import Path

from .publishing.source.errors import CourseError
from .start import copy_notebooks


def main() -> None:
    parser = argparse.ArgumentParser(prog="coursekit", description="Margins and Kernels")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    sync = commands.add_parser("sync", help="write both notebook trees from book/")
    sync.add_argument("--check", action="store_true", help="write nothing; fail on any difference")
    sync.set_defaults(run=_sync)

    new = commands.add_parser("new", help="start a page, and list it in _toc.yml")
    new.add_argument("address", metavar="PART/PAGE")
    new.set_defaults(run=_new)

    start = commands.add_parser("start", help="copy the student notebooks; never overwrites")
    start.add_argument("folder", metavar="DIR", type=Path)
    start.set_defaults(run=_start)

    arguments = parser.parse_args()
    try:
        arguments.run(arguments)
    except (CourseError, OSError) as error:
        sys.exit(str(error))
    except ModuleNotFoundError as error:
        sys.exit(f"{error}. This command needs the book extra: pip install '.[book]' in a clone.")


def _sync(arguments: argparse.Namespace) -> None:
    # Imported on use, because a learner's installation has no Jupytext or Sphinx.
    from .publishing.notebooks.sync import sync

    changed = sync(Path.cwd(), print, write=not arguments.check)
    if changed and arguments.check:
        raise CourseError("\n  ".join(["Out of date; run `coursekit sync`:", *changed]))
    print("\n  ".join(["Updated:", *changed]) if changed else "The notebooks are up to date.")


def _new(arguments: argparse.Namespace) -> None:
    from .publishing.source.scaffold import new_page

    print(f"Wrote {new_page(Path(), arguments.address)}, and listed it in _toc.yml.")


def _start(arguments: argparse.Namespace) -> None:
    written, kept = copy_notebooks(arguments.folder)
    print(f"Copied {len(written)} notebooks to {arguments.folder}; kept {len(kept)} already there.")
