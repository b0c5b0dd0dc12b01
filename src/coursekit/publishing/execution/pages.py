"""Give every page its outputs: from the cache where nothing changed, else from a kernel."""

from collections.abc import Callable
from multiprocessing.pool import ThreadPool

from ..source.course import Course
from ..source.errors import Faults
from ..source.page import Page
from .cache import OutputCache


def execute(course: Course, report: Callable[[str], None]) -> None:
    """Fill in the outputs of every code cell, or add to the course's faults."""
    cache = OutputCache(course)
    forced = course.settings.get("execute.execute_notebooks") == "force"
    outdated = [page for page in course.notebook_pages if forced or not cache.load(page)]
    if not outdated:
        return
    # Imported here because a build after a prose edit needs none of them. Matplotlib builds its
    # font list on first import, and would announce that on stderr inside a page.
    import matplotlib.font_manager  # noqa: F401

    from .capacity import kernels_at_once
    from .kernel import run_page

    def run(page: Page) -> Faults:
        faults = Faults()
        with faults.noting():
            # Importing everything in advance pays only if several pages share it.
            result = run_page(page, course, fork=len(outdated) > 2)
            cache.store(page, result.outputs, result.modules)
            cache.load(page)
        return faults

    report("\n".join(f"Executing {page.docname}.md" for page in outdated))
    # Its threads are daemons, so Ctrl+C need not wait for a page; kernels end with this process.
    with ThreadPool(kernels_at_once()) as pool:
        runs = pool.map_async(run, outdated, chunksize=1)
        # The system may hand Ctrl+C to another thread, and Python acts on it only when this wakes.
        while not runs.ready():
            runs.wait(0.1)
    course.faults += [fault for faults in runs.get() for fault in faults]
