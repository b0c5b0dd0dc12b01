"""Each test module here is named after a page, and each `test_<exercise>` after an exercise.

Where an exercise can be answered in the page, every answer is also marked there, in Chromium.
"""

import contextlib
import os
import types

import pytest
from support import course_pages
from support.as_typed import as_typed
from support.browser import find_chromium, launched_chromium
from support.in_page import BuiltLesson
from support.page_run import run_standing_alone, without_a_screen

from coursekit import check
from coursekit.publishing.source.starter import without_markers


@pytest.fixture(scope="module")
def executed(request, tmp_path_factory):
    """The page, its variables at each check cell, and its variables at the end."""
    name = request.path.stem.removeprefix("test_").replace("_", "-")
    [page] = [page for page in course_pages() if page.name == name]
    with without_a_screen(tmp_path_factory.mktemp(name)):
        yield page, *run_standing_alone(page)


@pytest.fixture(scope="module")
def page(executed):
    """The page's variables after its last cell."""
    return types.SimpleNamespace(**executed[2])


@pytest.fixture(scope="package")
def python_tab(request):
    """Shared, since starting Python takes longer than marking all of a lesson's answers."""
    if not find_chromium() and not os.environ.get("CI"):
        yield None
        return
    url = request.getfixturevalue("site_url")
    with launched_chromium() as browser:
        tab = browser.new_page()
        tab.goto(f"{url}book/scores/logistic-regression.html")
        yield tab


@pytest.fixture(scope="module")
def built(request, executed, python_tab):
    """Without a browser, outside CI, the checks are only tested natively."""
    if not python_tab:
        return None
    return BuiltLesson(
        python_tab, f"{request.getfixturevalue('site_url')}{executed[0].docname}.html"
    )


class Marked:
    """One exercise. Its attributes are the page's variables as they stood at its check."""

    def __init__(self, id_, asked, names, built):
        self._id, self._asked, self._names, self._built = id_, asked, names, built
        self._accepted, self._messages = 0, []

    def __getattr__(self, name):
        return self._names[name]

    def verdict(self, **answers):
        """Mark these answers, with the solution's standing in for any that are not given."""
        assert set(answers) <= set(self._asked)
        return check(self._id, *((self._names | answers)[name] for name in self._asked))

    def _marked_everywhere(self, answers):
        code = self._built and as_typed({n: (self._names | answers)[n] for n in self._asked})
        verdict = self.verdict(**answers)
        if code:
            in_page = self._built.mark(self._id, code)
            assert in_page["status"] == verdict.status, (in_page, verdict)
        return verdict

    def accepts(self, **answers):
        verdict = self._marked_everywhere(answers)
        assert verdict.status == "correct", verdict
        self._accepted += 1

    def rejects(self, saying, status="incorrect", **answers):
        verdict = self._marked_everywhere(answers)
        assert verdict.status == status and saying in verdict.message, verdict
        self._messages.append(verdict.message)


def plus_1j(answer):
    """The answer with an imaginary part, or the answer itself if it holds no numbers."""
    if callable(answer) and not isinstance(answer, type):

        def spoilt(*arguments, **keywords):
            result = plus_1j(right := answer(*arguments, **keywords))
            spoilt.changed |= result is not right
            return result

        spoilt.changed = False
        return spoilt
    if isinstance(answer, tuple | list) and answer:
        first = plus_1j(answer[0])
        return answer if first is answer[0] else [first, *answer[1:]]
    with contextlib.suppress(TypeError):
        return answer + 1j
    return answer


@pytest.fixture
def ex(request, executed, built):
    """Tries the solution, the starter and complex numbers here, and the rest in the test itself."""
    page, at_checks, _ = executed
    id_ = request.node.name.removeprefix("test_").replace("_", "-")
    [exercise] = [exercise for exercise in page.exercises if exercise.id == id_]
    id_ = f"{page.name}/{id_}"
    if is_in_page := built and id_ in built.starters:
        assert built.mark(id_, built.starters[id_])["status"] == "unattempted"
        solved = built.mark(id_, without_markers(exercise.answer))
        assert solved["status"] == "correct", solved
    marked = Marked(id_, exercise.asks, at_checks[exercise.check], built if is_in_page else None)
    assert marked.verdict().status == "correct"
    unfilled = {k: v for k, v in marked._names.items() if k not in marked._asked}
    exec(exercise.starter, unfilled)
    assert (
        marked.verdict(**{name: unfilled[name] for name in marked._asked}).status == "unattempted"
    )
    for name in marked._asked:
        spoilt = plus_1j(answer := marked._names[name])
        if callable(answer) or spoilt is not answer:
            verdict = marked.verdict(**{name: spoilt})
            assert not getattr(spoilt, "changed", True) or verdict.status != "correct", name
    yield marked
    assert marked._accepted, "test a differently written right answer"
    assert marked._messages, "test a known mistake"
