"""Answer an exercise in the page, as a reader does."""


def exercise_in(tab, id_):
    return tab.locator(f'[data-check="{id_}"]')


def type_into(box, code):
    box.get_by_role("textbox").focus()
    box.locator(".cm-content").wait_for()
    box.page.keyboard.press("ControlOrMeta+A")
    box.page.keyboard.insert_text(code)


def verdict_of(exercise, code=None):
    """Type the code, if there is any, and choose Check. Return the status and the text."""
    if code is not None:
        type_into(exercise, code)
    exercise.get_by_role("button", name="Check").dispatch_event("click")
    verdict = exercise.locator("[data-status]")
    return verdict.get_attribute("data-status", timeout=120_000), verdict.inner_text()


_READ_LESSON = """async (url) => {
  const page = new DOMParser().parseFromString(await (await fetch(url)).text(), "text/html");
  const { checks, lesson } = JSON.parse(page.getElementById("page-facts").textContent).runtime;
  window.lesson = await (await fetch(new URL(lesson, new URL(checks, ROOT)))).json();
  const starter = (exercise) => exercise.querySelector(".starter pre").textContent;
  return Object.fromEntries(all("[data-check]", page).map((e) => [e.dataset.check, starter(e)]));
}"""
_MARK = "(request) => Python.run({ ...request, lesson }, document.createElement('p'), () => {})"


class BuiltLesson:
    """A lesson's in-page exercises, marked by the Python that `tab` has started for any lesson."""

    def __init__(self, tab, url):
        self._tab, self.starters = tab, tab.evaluate(_READ_LESSON, url)

    def mark(self, id_, code):
        return self._tab.evaluate(_MARK, {"id": id_, "code": code})
