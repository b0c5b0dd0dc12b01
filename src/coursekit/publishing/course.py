"""A course folder: its settings and the pages that its table of contents lists."""

import difflib
import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import yaml
from sphinx_external_toc.parsing import MalformedError, parse_toc_yaml

from .address import Address
from .errors import CourseError
from .files import CACHE, write_atomically
from .fingerprints import digest, publisher
from .links import require_working_links
from .page import Page, parse_page

SOLUTION_TREE = "notebooks/solutions"
STUDENT_TREE = "notebooks/student"


@dataclass
class Course:
    root: Path
    address: Address
    cell_timeout: int
    pages: dict[str, Page]
    withheld: list[str]

    @property
    def notebook_pages(self) -> list[Page]:
        return [page for page in self.pages.values() if page.code_cells]


def read_course(root: Path) -> Course:
    try:
        settings = yaml.safe_load((root / "_config.yml").read_bytes()) or {}
        docnames = [name.removesuffix(".md") for name in parse_toc_yaml(root / "_toc.yml")]
        pages = {docname: read_page(root, docname) for docname in docnames}
    except FileNotFoundError as error:
        raise CourseError(
            f"{error.filename} is missing. A course folder holds _config.yml, _toc.yml "
            "and a .md file for each entry of _toc.yml"
        ) from error
    except (yaml.YAMLError, MalformedError) as error:
        raise CourseError(f"_config.yml or _toc.yml is malformed: {error}") from error
    repository = settings.get("repository") or {}
    address = Address.from_settings(
        repository.get("url") or "",
        str(repository.get("branch") or "main"),
        (settings.get("html") or {}).get("baseurl") or "",
    )
    require_working_links(pages)
    timeout = (settings.get("execute") or {}).get("timeout", 120)
    return Course(root, address, timeout, pages, _withheld(settings, pages))


def read_page(root: Path, docname: str) -> Page:
    """Parsing would be a third of a warm build, so an unchanged page is read from the cache."""
    text = (root / f"{docname}.md").read_text(encoding="utf-8-sig")
    key, path = digest(text, publisher()).encode(), root / CACHE / f"parsed/{docname}.pickle"
    if path.exists() and (stored := path.read_bytes()).startswith(key):
        return cast(Page, pickle.loads(stored.removeprefix(key)))
    page = parse_page(text, docname)
    write_atomically(path, key + pickle.dumps(page))
    return page


def _withheld(settings: dict[str, Any], pages: dict[str, Page]) -> list[str]:
    """A slip here would publish solutions, so nothing that looks like one is passed over."""
    key = "withhold_solutions"
    for near in difflib.get_close_matches(key, map(str, settings)):
        if near != key:
            raise CourseError(f"_config.yml: found the setting {near}; is {key} meant?")
    names, known = settings.get(key) or [], [page.name for page in pages.values() if page.exercises]
    if not isinstance(names, list) or not all(name in known for name in names):
        raise CourseError(f"_config.yml: {key} is {names!r}; it must be a list out of {known}")
    return names
