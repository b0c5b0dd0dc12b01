"""What the browser keeps. Never change tests/released/browser-store-1.json."""

import json

import pytest
from playwright.sync_api import expect
from support import ROOT
from support.in_page import exercise_in

LESSON = "book/scores/logistic-regression.html"
STORED = ROOT / "tests/released/browser-store-1.json"


@pytest.fixture
def tab(new_tab, site_url):
    tab = new_tab(accept_downloads=True)
    tab.goto(site_url + LESSON)
    return tab


def exported(tab):
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Export").click()
    return json.loads(download.value.path().read_bytes())


def choose(tab, content):
    file = {"name": "a.json", "mimeType": "application/json", "buffer": content}
    tab.locator(".saved-work input").set_input_files(file)
    return tab.locator(".saved-work [role=status]")


def test_folds_and_the_place_are_kept_and_the_landing_page_continues_there(tab, site_url):
    tab.locator("#exercise-log-loss .hint summary").first.click()
    tab.locator("#exercise-log-loss").evaluate("(e) => e.scrollIntoView({behavior: 'instant'})")
    tab.wait_for_function("Store.get('place', PAGE.address)?.section == 'exercise-log-loss'")
    tab.goto(f"{site_url}book/index.html")
    tab.get_by_role("link", name="Continue: 2. Logistic regression").click()
    tab.wait_for_url("**#exercise-log-loss")
    # At once, without gliding past the solutions that the reader left open.
    assert 0 <= tab.locator("#exercise-log-loss h3").bounding_box()["y"] < 200
    expect(tab.locator("details[open] > summary")).to_have_id("hint-1-log-loss")


def test_a_quiz_scores_first_choices_and_offers_the_missed_again(tab, site_url):
    quizzes = tab.locator(".quiz").all()
    quizzes[0].locator(".wrong summary").first.click()
    for quiz in quizzes:
        quiz.locator(".right summary").click()
    tab.reload()
    count = len(quizzes)
    expect(tab.locator(".score")).to_contain_text(f"Score: {count - 1} of {count}.")
    expect(tab.locator(".option[open]")).to_have_count(count + 1)
    tab.get_by_role("button", name="missed questions again").click()
    expect(tab.locator(".option[open]")).to_have_count(count - 1)
    quizzes[0].locator(".right summary").click()
    expect(tab.locator(".score")).to_contain_text(f"Score: {count} of {count}.")
    tab.goto(f"{site_url}book/index.html")
    for listing in (".course-map", ".sidebar-tree"):
        expect(tab.locator(f"{listing} .badge:not(:empty)")).to_contain_text(f"{count} of ")


@pytest.mark.parametrize("arrives_by", ["import", "storage"])
def test_work_of_version_1_opens_whole_and_can_be_exported_and_erased(tab, site_url, arrives_by):
    tab.goto(f"{site_url}book/index.html")
    stored = json.loads(STORED.read_bytes())
    if arrives_by == "import":
        expect(choose(tab, STORED.read_bytes())).to_have_text("Imported.")
    else:
        for key, value in stored["items"].items():
            item = [f"coursekit:1:/html/:{key}", json.dumps(value)]
            tab.evaluate("(item) => localStorage.setItem(...item)", item)
    assert exported(tab) == stored
    tab.reload()
    expect(tab.locator(".course-map .badge:not(:empty)")).to_have_text("2 of 3 right")
    tab.locator(".continue").click()
    sigmoid = exercise_in(tab, "logistic-regression/sigmoid")
    expect(sigmoid.locator("[data-status=correct], .solution[open]")).to_have_count(2)
    tab.get_by_role("button", name="Undo reset").click()
    other = exercise_in(tab, "logistic-regression/log-loss").get_by_role("textbox")
    expect(other).to_have_value("half = 'done'")

    tab.evaluate("localStorage.setItem('coursekit:1:/another-site/:fold:a', 'true')")
    tab.once("dialog", lambda dialog: dialog.accept())
    tab.get_by_role("button", name="Erase").click()
    expect(tab.locator("[data-status], details[open], .badge:not(:empty)")).to_have_count(0)
    assert tab.evaluate("localStorage.getItem('coursekit:1:/another-site/:fold:a')")


def test_a_bad_file_is_refused_and_an_answer_is_replaced_only_with_consent(tab):
    box = exercise_in(tab, "logistic-regression/sigmoid").get_by_role("textbox")
    tab.evaluate("Store.merge({'answer:logistic-regression/sigmoid': {code: 'newer'}})")
    good = STORED.read_bytes()
    for content, says in [
        (b"\xff[", "not an export"),
        (good.replace(b'"version": 1', b'"version": 2'), "newer version"),
        (good.replace(b'"open": [0, 1]', b'"open": 3'), "damaged at “quiz:"),
        # With a byte order mark and Windows' line ends. The question about replacing is declined.
        (b"\xef\xbb\xbf" + good.replace(b"\n", b"\r\n"), "Imported."),
    ]:
        expect(choose(tab, content)).to_contain_text(says)
        expect(box).to_have_value("newer")
