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
# A container's limit, in version 2 and version 1 of control groups. psutil reports the host's.
_MEMORY_LIMITS = [
    Path("/sys/fs/cgroup/memory.max"),
    Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"),
]
_BYTES_FOR_A_PAGE = 600 * 2**20


def execute(course: Course, report: Callable[[str], None]) -> None:
    """Fill in the outputs of every code cell, running each outdated page once."""
    cache = _Cache(course.root / CACHE / "pages")
    outdated = [page for page in course.notebook_pages if not cache.load(page)]
    if not outdated:
        return
    # Imported here because a build after a prose edit needs none of them. Matplotlib builds its
    # font list on first import, and would announce that on stderr inside a page.
    import matplotlib.font_manager  # noqa: F401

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
    with ThreadPool(_workers()) as pool:
        failures = list(filter(None, pool.imap(run, outdated)))
    if failures:
        raise CourseError("\n\n".join(map(str, failures)))


def _workers() -> int:
    """As many kernels as this process has cores for, and room for."""
    import psutil
    from joblib import cpu_count

    limits = [path.read_text().strip() for path in _MEMORY_LIMITS if path.exists()]
    memory = min([psutil.virtual_memory().available, *(int(n) for n in limits if n.isdigit())])
    return int(max(1, min(cpu_count(), memory // _BYTES_FOR_A_PAGE)))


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
            [file_digest(path) for path in sorted(_PACKAGE.glob("datasets/data/*"))],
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
