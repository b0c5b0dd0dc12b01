"""Give every page its outputs: from the cache where nothing changed, else from a kernel."""

import json
from collections.abc import Callable
from multiprocessing.pool import ThreadPool
from pathlib import Path

from .course import Course
from .errors import CourseError
from .files import CACHE, write_atomically
from .fingerprints import digest, file_digest, libraries
from .page import Page

_PACKAGE = Path(__file__).parent.parent


def execute(course: Course, report: Callable[[str], None]) -> None:
    """Fill in the outputs of every code cell, running each outdated page once."""
    cache = _Cache(course.root / CACHE / "pages")
    outdated = [page for page in course.notebook_pages if not cache.load(page)]
    if not outdated:
        return
    # Imported here because a build after a prose edit needs none of them. Matplotlib builds its
    # font list on first import, and would announce that on stderr inside a page.
    import matplotlib.font_manager  # noqa: F401

    from .capacity import kernels_at_once
    from .kernel import run_page

    def run(page: Page) -> CourseError | None:
        try:
            # Importing everything in advance pays only if several pages share it.
            result = run_page(page, course.cell_timeout, fork=len(outdated) > 2)
        except CourseError as failure:
            return failure
        cache.store(page, result.outputs, result.modules)
        cache.load(page)
        return None

    report("\n".join(f"Executing {page.docname}.md" for page in outdated))
    # Its threads are daemons, so Ctrl+C need not wait for a page; kernels end with this process.
    with ThreadPool(kernels_at_once()) as pool:
        runs = pool.map_async(run, outdated, chunksize=1)
        # The system may hand Ctrl+C to another thread, and Python acts on it only when this wakes.
        while not runs.ready():
            runs.wait(0.1)
    if failures := list(filter(None, runs.get())):
        raise CourseError("\n\n".join(map(str, failures)))


def _data_files() -> list[Path]:
    """Whatever a page could read from the package, other than by importing it."""
    return sorted(
        path
        for path in _PACKAGE.rglob("*")
        if path.is_file()
        and path.suffix != ".py"
        and path.relative_to(_PACKAGE).parts[0] not in {"notebooks", "publishing"}
        and not path.name.startswith(".")
        and "__pycache__" not in path.parts
    )


class _Cache:
    """Outputs, valid while the page's code, the helpers it imports, data and libraries stand."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # Hashed before anything runs, so a helper saved in mid-build leaves its pages outdated.
        self._modules = {
            ".".join(path.relative_to(_PACKAGE.parent).with_suffix("").parts).removesuffix(
                ".__init__"
            ): file_digest(path)
            for path in _PACKAGE.rglob("*.py")
        }
        self._environment = [
            libraries(),
            [(path.name, file_digest(path)) for path in _data_files()],
            self._modules["coursekit.publishing.kernel"],
        ]

    def _key(self, page: Page, modules: list[str]) -> str:
        code = [cell.source for cell in page.code_cells]
        helpers = [self._modules.get(module) for module in modules]
        return digest(code, helpers, self._environment)

    def load(self, page: Page) -> bool:
        path = self._folder / f"{page.docname}.json"
        if not path.exists():
            return False
        entry = json.loads(path.read_bytes())
        if entry["key"] != self._key(page, entry["modules"]):
            return False
        for cell, outputs in zip(page.code_cells, entry["outputs"], strict=True):
            cell.outputs = outputs
        return True

    def store(self, page: Page, outputs: object, modules: list[str]) -> None:
        entry = {"key": self._key(page, modules), "modules": modules, "outputs": outputs}
        write_atomically(self._folder / f"{page.docname}.json", json.dumps(entry))
