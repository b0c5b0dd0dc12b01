import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from support import serve
from support.accessibility import serious_violations, set_folds
from support.small_course import EXPLORER, WITH_EXERCISE, SmallCourse

PAGE = "book/part/logistic-regression.html"
SECOND_EXERCISE = """
+++ {"tags": ["exercise"], "id": "why"}

### A written question

Why?

+++ {"tags": ["solution"]}

Modelword.
"""


@pytest.fixture(scope="module")
def small_url(tmp_path_factory):
    """Solutions are tried in a small course, because the real one may withhold all of its own."""
    course = SmallCourse(tmp_path_factory.mktemp("reading"))
    course.page(WITH_EXERCISE + SECOND_EXERCISE + EXPLORER)
    course.build("-W")
    with serve(course.html) as url:
        yield f"{url}/"


@pytest.mark.parametrize("javascript", [True, False])
def test_a_solution_starts_closed_and_opens_by_keyboard(new_tab, small_url, javascript):
    tab = new_tab(java_script_enabled=javascript)
    tab.goto(f"{small_url}{PAGE}#exercise-sigmoid")
    expect(tab.locator("#exercise-sigmoid h3")).to_be_in_viewport()
    expect(tab.locator("details[open]")).to_have_count(0)
    expect(tab.locator(".all-solutions")).to_be_visible(visible=javascript)
    solution = tab.locator("#exercise-sigmoid details.solution")
    for key, visible in [("Enter", True), ("Space", False)]:
        solution.locator("summary").press(key)
        expect(solution.get_by_text("Proseword")).to_be_visible(visible=visible)


def test_one_control_opens_and_closes_every_solution_and_no_hint(new_tab, small_url):
    tab = new_tab()
    tab.goto(small_url + PAGE)
    tab.locator("details.solution summary").first.click()
    tab.get_by_role("button", name="Open all solutions").click()
    expect(tab.locator("details.solution:not([open]), details.hint[open]")).to_have_count(0)
    tab.get_by_role("button", name="Close all solutions").click()
    expect(tab.locator("details[open]")).to_have_count(0)


@pytest.mark.parametrize(("theme", "colour"), [("light", "#ddd"), ("dark", "#333")])
def test_the_accessibility_audit_sees_a_faint_token_in_a_folded_answer(
    new_tab, small_url, theme, colour
):
    tab = new_tab(width=360)
    tab.goto(small_url + PAGE)
    faint = f".solution pre .k {{ color: {colour} !important }}"
    tab.add_style_tag(content=f"@media (prefers-color-scheme: {theme}) {{ {faint} }}")
    assert [found[:2] for found in serious_violations(tab)] == [(theme, "color-contrast")]


@pytest.mark.parametrize("by_keyboard", [False, True])
def test_the_phone_menu_leads_from_the_root_to_a_page(new_tab, site_url, by_keyboard):
    tab = new_tab(width=360, has_touch=True)
    tab.goto(site_url)
    tab.wait_for_url("**/book/index.html")
    link = tab.locator(".sidebar-tree").get_by_text("Running the course")
    expect(link).not_to_be_in_viewport()
    if by_keyboard:
        tab.keyboard.press("Tab")
        tab.keyboard.press("Space")
    else:
        tab.locator(".nav-overlay-icon").tap()
    link.tap()
    expect(tab.locator("h1")).to_contain_text("Running the course")


@pytest.mark.parametrize("javascript", [True, False])
def test_choosing_a_quiz_option_says_why_and_sends_nothing(new_tab, small_url, javascript):
    tab = new_tab(java_script_enabled=javascript)
    tab.goto(small_url + PAGE)
    quiz, sent = tab.locator(".quiz").first, []
    quiz.scroll_into_view_if_needed()
    tab.on("request", lambda request: request.resource_type == "image" or sent.append(request.url))
    expect(quiz.locator(".folded:visible")).to_have_count(0)
    quiz.get_by_text("800.").click()
    expect(quiz.locator(".folded:visible")).to_contain_text("Not so. Replyword.")
    quiz.get_by_text("That one.").click()
    expect(quiz.get_by_text("Right.")).to_be_visible()
    assert sent == []


def test_a_handout_has_the_opened_solutions_and_a_still_of_the_explorer(new_tab, small_url):
    tab = new_tab()
    tab.goto(small_url + PAGE)
    tab.locator("#exercise-sigmoid .solution summary").click()
    tab.locator(".explorer").scroll_into_view_if_needed()
    tab.wait_for_selector(".explorer.ready")
    tab.emulate_media(media="print")
    expect(tab.locator(".solution:visible")).to_have_count(1)
    expect(tab.locator(".explorer img")).to_be_visible()
    for furniture in [".sidebar-drawer", ".page-tools", ".controls", ".live", ".hint"]:
        expect(tab.locator(f"{furniture}:visible")).to_have_count(0)


def test_a_handout_has_the_quizs_key_only_with_all_the_solutions(new_tab, small_url):
    tab = new_tab()
    tab.goto(small_url + PAGE)
    for opener, is_keyed in [("details.solution summary", False), (".all-solutions", True)]:
        tab.emulate_media(media="screen")
        tab.locator(opener).first.click()
        tab.emulate_media(media="print")
        assert tab.get_by_text("Because.").evaluate("(e) => e.checkVisibility()") == is_keyed
        assert not tab.get_by_text("Replyword").evaluate("(e) => e.checkVisibility()")


def test_a_solution_has_an_address_that_opens_it_and_can_be_copied(new_tab, small_url):
    tab = new_tab(permissions=["clipboard-read", "clipboard-write"])
    tab.goto(f"{small_url}{PAGE}#solution-why")
    expect(tab.get_by_text("Modelword")).to_be_in_viewport()
    expect(tab.locator("details[open]")).to_have_count(1)
    for link, anchor in [(".solution[open] .copy-link", "solution"), ("h3 a >> nth=1", "exercise")]:
        tab.locator(link).click()
        assert tab.url == f"{small_url}{PAGE}#{anchor}-why"
    assert tab.evaluate("navigator.clipboard.readText()").endswith("#solution-why")


def test_an_explorer_that_fails_to_load_says_so_and_can_be_retried(new_tab, small_url):
    tab = new_tab()
    tab.route("**/vega-*", lambda route: route.abort())
    tab.goto(small_url + PAGE)
    tab.locator(".explorer").scroll_into_view_if_needed()
    expect(tab.get_by_role("alert")).to_contain_text("did not load")
    tab.unroute("**/vega-*")
    tab.get_by_role("button", name="Try again").click()
    tab.wait_for_selector(".explorer.ready")
    expect(tab.get_by_role("alert")).to_have_count(0)


@pytest.mark.parametrize("page", ["kernels/composing-kernels", "scores/logistic-regression"])
def test_on_a_phone_the_sliders_and_all_panels_fit_one_screen(new_tab, site_url, page):
    tab = new_tab()
    tab.set_viewport_size({"width": 360, "height": 640})
    tab.goto(f"{site_url}book/{page}.html")
    explorer = tab.locator(".explorer")
    explorer.evaluate("(e) => e.scrollIntoView({block: 'end', behavior: 'instant'})")
    assert explorer.bounding_box()["y"] > tab.locator(".mobile-header").bounding_box()["height"]
    tab.evaluate("scrollBy({top: -200, behavior: 'instant'})")
    expect(explorer.locator("input").last).to_be_in_viewport()


def test_dark_mode_dims_figures_and_keeps_light_lighter_than_dark(new_tab, site_url):
    tab = new_tab()
    tab.goto(f"{site_url}book/kernels/c-and-gamma.html")
    shots = []
    for scheme in ("light", "dark"):
        tab.emulate_media(color_scheme=scheme)
        figure = tab.locator(".cell_output img:visible").first
        figure.evaluate("(image) => ((image.loading = 'eager'), image.decode())")
        shots.append(np.asarray(Image.open(io.BytesIO(figure.screenshot())))[5:-5, 5:-5, :3])
    assert shots[1].max() < 200 and np.corrcoef(*(shot.ravel() for shot in shots))[0, 1] > 0.99


def test_the_formula_sheet_prints_on_two_pages(new_tab, site_url):
    tab = new_tab()
    tab.goto(f"{site_url}book/exams/formula-sheet.html")
    printed = tab.pdf(format="A4", margin=dict.fromkeys(["top", "right", "bottom", "left"], "15mm"))
    assert printed.count(b"/Type /Page\n") == 2


def test_on_a_laptop_no_code_scrolls_sideways_even_in_a_solution(new_tab, site_url):
    tab = new_tab(width=1300)
    tab.goto(f"{site_url}book/scores/calibration.html")
    set_folds(tab, True)
    blocks = tab.locator(".cell_input pre")
    assert blocks.evaluate_all("(all) => all.filter((e) => e.scrollWidth > e.clientWidth)") == []
    assert max(map(len, "\n".join(blocks.all_inner_texts()).splitlines())) == 88
