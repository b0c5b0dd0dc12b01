import os

import pytest
from filelock import FileLock
from support import ROOT, run, serve
from support.browser import launched_chromium
from support.small_course import SmallCourse

# Tests run side by side, and so do the kernels that they start.
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture
def course(tmp_path):
    return SmallCourse(tmp_path / "a course")


@pytest.fixture(scope="session")
def site(tmp_path_factory, worker_id):
    """The real course after a strict build, made once however many workers there are."""
    shared = tmp_path_factory.getbasetemp()
    shared = shared if worker_id == "master" else shared.parent
    with FileLock(shared / "site.lock"):
        if not (shared / "site.built").exists():
            run("jupyter-book", "build", ".", "-W", "--keep-going", cwd=ROOT)
            (shared / "site.built").touch()
    return ROOT / "_build/html"


@pytest.fixture(scope="session")
def site_url(site):
    """The site under a sub-path, as GitHub Pages serves it."""
    with serve(site.parent) as url:
        yield f"{url}/{site.name}/"


# Playwright holds the thread's event loop while it is open, so it is closed between modules.
@pytest.fixture(scope="module")
def chromium():
    with launched_chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def window(chromium):
    """Kept open by a blank tab, because Chromium spends a second on each new window's toolbar."""
    context = chromium.new_context()
    context.new_page()
    return context


@pytest.fixture
def new_tab(chromium, window):
    """Open a tab with the given options. A script error in it fails the test."""
    tabs, errors = [], []

    def open_tab(width=1400, **options):
        tabs.append(chromium.new_page(**options) if options else window.new_page())
        tabs[-1].set_viewport_size({"width": width, "height": 800})
        tabs[-1].on("pageerror", lambda error: errors.append(str(error)))
        return tabs[-1]

    yield open_tab
    for tab in tabs:
        if tab.context == window:
            # What one test's reader left must not greet the next.
            tab.evaluate("() => { try { localStorage.clear() } catch {} }")
        tab.close()
    assert errors == []
