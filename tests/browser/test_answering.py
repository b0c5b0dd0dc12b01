"""Answering in the page. tests/pages has every exercise's right and wrong answers marked there."""

import json

import nbformat
import pytest
from playwright.sync_api import expect
from support import serve
from support.accessibility import serious_violations
from support.in_page import exercise_in, type_into, verdict_of
from support.small_course import SECRETS, WITH_EXERCISE, SmallCourse, edit

PAGE = "book/part/logistic-regression.html"
ID = "logistic-regression/sigmoid"
RIGHT = "def sigmoid(z):\n    return 1 / (1 + np.exp(-z))"
NEEDS_THE_FIRST = """
+++

```{code-cell} ipython3
from sklearn.datasets import load_iris

flowers = load_iris()
species = flowers.target
```

+++ {"tags": ["exercise"], "id": "log-loss"}

### Built on the first

```{code-cell} ipython3
:tags: [answer]

def binary_log_loss(y, p):
    # BEGIN SOLUTION
    return -2 * sigmoid(0) * np.log(np.where(y == 1, p, 1 - p))
    # END SOLUTION
```

+++ {"tags": ["solution"]}

So.

```{code-cell} ipython3
:tags: [check]

check("logistic-regression/log-loss", binary_log_loss)
```
"""


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    course = SmallCourse(tmp_path_factory.mktemp("answering")).with_runtime()
    course.page(WITH_EXERCISE + NEEDS_THE_FIRST)
    course.build("-W")
    with serve(course.html.parent) as url:
        course.url = f"{url}/html/{PAGE}"
        yield course


@pytest.fixture
def opened(new_tab, small):
    tab = new_tab(accept_downloads=True)
    tab.goto(small.url)
    return tab, exercise_in(tab, ID)


@pytest.fixture(scope="module")
def running(chromium, small):
    """One Python for the tests that only run code."""
    tab = chromium.new_page()
    tab.goto(small.url)
    return exercise_in(tab, ID)


@pytest.mark.parametrize(
    ("code", "status", "says"),
    [
        ("def sigmoid(z):\n    return 1 / (1 + np.exp(z))", "incorrect", "sign"),
        ("x = 1\ndef sigmoid(z)\n    pass", "error", "Line 2: def sigmoid(z)"),
        ("def sigmoid(z):\n    return exp(z)", "error", "Line 2: return exp(z)"),
        ("\n1 / 0", "error", "Line 2: 1 / 0"),
        ("import sklearn", "error", "you have NumPy"),
        ("input()", "error", "EOFError"),
        ("raise SystemExit", "error", "SystemExit"),
        ("other = 1", "error", "'sigmoid' is not defined"),
        ("np.ones(200_000_000)", "error", "MemoryError"),
        ("a = []\nwhile True: a.append(bytearray(10**7))", "error", "MemoryError"),
        ("raise ValueError('<img src=x onerror=alert(1)>')", "error", "<img src=x"),
        (RIGHT, "correct", "Correct"),
    ],
)
def test_a_verdict_says_what_went_wrong_and_where(running, code, status, says):
    found, text = verdict_of(running, code)
    assert found == status and says in text


def test_an_endless_loop_is_stopped_its_printing_is_cut_and_the_next_check_works(running):
    status, text = verdict_of(running, "while True: print('<b>again</b>')")
    printed = running.locator(".printed")
    assert status == "error" and "stopped after" in text and printed.locator("b").count() == 0
    assert printed.inner_text().startswith("<b>again") and len(printed.inner_text()) < 11_000
    assert verdict_of(running, RIGHT)[0] == "correct"


def test_earlier_data_and_solutions_are_supplied_afresh_each_time(running):
    second = exercise_in(running.page, "logistic-regression/log-loss")
    for _ in range(2):
        verdict_of(second, "print(np.bincount(species), sigmoid(0))\nspecies[:] = 0")
        expect(second.locator(".printed")).to_have_text("[50 50 50] 0.5")
    assert "flowers needs scikit-learn" in verdict_of(second, "flowers")[1]


def test_nothing_heavy_is_fetched_until_asked_and_a_failed_download_can_be_retried(new_tab, small):
    tab, requested = new_tab(accept_downloads=True), []
    tab.context.on("request", lambda request: requested.append(request.url))
    tab.context.route("**/*.wasm", lambda route: route.abort())
    tab.goto(small.url, wait_until="networkidle")
    assert not any("_runtime" in url or "_answers" in url for url in requested)
    assert "could not be downloaded" in verdict_of(exercise_in(tab, ID))[1]
    tab.context.unroute("**/*.wasm")
    exercise_in(tab, ID).get_by_role("button", name="Check").click()
    expect(tab.get_by_role("progressbar")).to_be_visible()
    expect(tab.locator("[data-status=unattempted]")).to_be_visible(timeout=120_000)
    assert all(url.startswith(small.url.removesuffix(PAGE)) for url in requested)


def test_by_keyboard_it_checks_leaves_no_trap_and_is_accessible(opened):
    tab, exercise = opened
    type_into(exercise, RIGHT)
    tab.keyboard.press("Control+Enter")
    expect(exercise.get_by_role("status")).to_have_text("Correct.", timeout=120_000)
    tab.keyboard.press("Tab")
    expect(exercise.get_by_role("button", name="Check")).to_be_focused()
    expect(tab.locator(".sidebar-tree .badge:not(:empty)")).to_have_text("1 of 3 right")
    tab.reload()
    expect(exercise.get_by_role("status")).to_have_text("Correct.")
    type_into(exercise, f"{RIGHT}  # 'a' 1")
    assert serious_violations(tab) == []


def test_typing_survives_a_reload_a_second_tab_and_a_reset_that_is_undone(window, small):
    first, second = window.new_page(), window.new_page()
    for tab in (first, second):
        tab.goto(small.url)
    box = exercise_in(second, ID).get_by_role("textbox")
    type_into(exercise_in(first, ID), "mine = 1")
    expect(box).to_have_value("mine = 1")
    first.close()
    exercise_in(second, ID).get_by_role("button", name="Reset").click()
    expect(box).to_have_value("def sigmoid(z):\n    ...")
    second.reload()
    second.get_by_role("button", name="Undo reset").click()
    expect(box).to_have_value("mine = 1")
    second.evaluate("localStorage.clear()")
    second.close()


@pytest.mark.parametrize(
    "refusal",
    [
        "Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError') }",
        "Object.defineProperty(window, 'localStorage', {get() { throw new DOMException('') }})",
    ],
)
def test_without_storage_it_still_checks_and_says_that_nothing_is_kept(chromium, small, refusal):
    tab = chromium.new_page()
    tab.add_init_script(refusal)
    tab.goto(small.url)
    assert verdict_of(exercise_in(tab, ID), RIGHT)[0] == "correct"
    expect(exercise_in(tab, ID).get_by_role("alert")).to_contain_text("nothing is being kept")
    tab.close()


def test_the_answers_can_be_taken_away_in_the_student_notebook(opened, small):
    tab, exercise = opened
    type_into(exercise, RIGHT)
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Download with my answers").click()
    filled = nbformat.read(download.value.path(), 4)
    nbformat.validate(filled)
    plain = nbformat.read(small.html / "notebooks/part/logistic-regression.ipynb", 4)
    pairs = zip(plain.cells, filled.cells, strict=True)
    changed = [(a.source, b.source) for a, b in pairs if a != b]
    assert changed == [("def sigmoid(z):\n    ...", RIGHT)]


def test_in_print_and_without_javascript_there_is_only_the_starter(new_tab, small):
    for tab, media in [(new_tab(), "print"), (new_tab(java_script_enabled=False), "screen")]:
        tab.goto(small.url)
        tab.emulate_media(media=media)
        expect(exercise_in(tab, ID).locator(".starter")).to_be_visible()
        expect(tab.locator("article").get_by_role("textbox")).to_have_count(0)


def test_from_disk_it_says_how_to_serve_the_site(new_tab, small):
    tab = new_tab()
    tab.goto((small.html / PAGE).as_uri())
    assert "python3 -m http.server" in verdict_of(exercise_in(tab, ID))[1]


def test_a_new_release_keeps_typing_and_withholding_ships_no_solution(new_tab, course):
    page = course.with_runtime().page(WITH_EXERCISE + NEEDS_THE_FIRST)
    course.build("-W")
    assert "codeword" in "".join(path.read_text() for path in course.html.glob("_answers/*.json"))
    with serve(course.html) as url:
        tab = new_tab(accept_downloads=True)
        tab.goto(f"{url}/{PAGE}")
        type_into(exercise_in(tab, ID), RIGHT)
        edit(page, "### The sigmoid", "### A new title")
        course.configure(withhold_solutions=["logistic-regression"])
        course.build("-W")
        tab.reload()
        assert verdict_of(exercise_in(tab, ID))[0] == "correct"
        expect(tab.locator(".for-notebook")).to_contain_text("needs your earlier answers")
    [shipped] = course.html.glob("_answers/*.json")
    assert list(json.loads(shipped.read_bytes())["exercises"]) == [ID]
    assert not any(secret in shipped.read_text() for secret in SECRETS)


def test_without_the_runtime_a_strict_build_passes_and_says_how_to_get_it(course):
    course.page(WITH_EXERCISE)
    assert "coursekit runtime" in course.build("-W")
    assert "data-check" not in course.built() and "def" in course.built()


def test_a_real_lesson_marks_what_is_typed_into_it(new_tab, site_url):
    tab = new_tab()
    tab.goto(f"{site_url}book/scores/logistic-regression.html")
    assert verdict_of(exercise_in(tab, ID))[0] == "unattempted"
    assert verdict_of(exercise_in(tab, ID), RIGHT)[0] == "correct"


def test_at_least_70_exercises_are_in_the_page_and_each_other_says_why_not(site):
    pages = "".join(path.read_text("utf-8") for path in site.glob("book/*/*.html"))
    in_page, others = pages.count("data-check="), pages.count('class="for-notebook"')
    assert in_page >= 70 and in_page + others == pages.count('class="starter"')
