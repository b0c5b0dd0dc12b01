import pytest
from support.small_course import WITH_EXERCISE

from coursekit.publishing.source.cells import Cell
from coursekit.publishing.source.course import read_course
from coursekit.publishing.source.errors import CourseError
from coursekit.publishing.source.starter import starter_code

REPEAT = '+++ {"tags": ["exercise"], "id": "sigmoid"}\n\n### Again\n\n+++ {"tags": ["quiz"]}'
EXPLANATION = WITH_EXERCISE[
    WITH_EXERCISE.index("```{code-cell} ipython3\n:tags: [solution]") : WITH_EXERCISE.index(
        "```{code-cell} ipython3\n:tags: [claims]"
    )
]


@pytest.mark.parametrize(
    ("old", "new", "culprit", "message"),
    [
        ("    # END SOLUTION\n", "", "# BEGIN SOLUTION", "not closed"),
        ("    # BEGIN SOLUTION\n", "", "# END SOLUTION", "has no # BEGIN"),
        (" SOLUTION", " here", "def sigmoid", "no solution"),
        (EXPLANATION, "", "### The sigmoid", "no solution"),
        ('+++ {"tags": ["quiz"]}', REPEAT, "### Again", "already used"),
        ("regression/sigmoid", "regression/sigmod", "check(", "no such id"),
        ('"id": "sigmoid"', '"id": "Sig moid"', "### The sigmoid", 'needs an "id"'),
        (":tags: [answer]", ":tags: []", "# BEGIN SOLUTION", "tagged 'answer'"),
        ('["solution"]', '["soluton"]', "Proseword", "may have one of"),
        ('+++ {"tags": ["solution"]}', "", 'print("output', "ends with a Markdown cell"),
        ("Proseword aardvark.", "## Proseword", "## Proseword", "heading cannot"),
        (":tags: [check]", "", "### The sigmoid", "tagged 'check'"),
        ("Public aardvark.", "Text $$\nx\n- y\n$$\n", "Text", "blank line"),
        ("Public aardvark.", "```{note}\nx\n```\n", "```{note}", "directive"),
        ('+ "word")', '+ "word");', 'print("output', "semicolon"),
        ("index.md#welcome", "index.md#gone", "Public", "has no section #gone"),
        ("index.md#welcome", "gone.md", "Public", "does not exist"),
        ("- [x]", "- [ ]", "Which?", "exactly one"),
        ("  Replyword.\n", "", "Which?", "needs a reply"),
    ],
)
def test_a_malformed_page_is_refused_with_its_file_and_line(course, old, new, culprit, message):
    path = course.page(WITH_EXERCISE.replace(old, new))
    line = next(n for n, text in enumerate(path.read_text().splitlines(), 1) if culprit in text)
    with pytest.raises(
        CourseError, match=f"(?m)^book/part/logistic-regression.md:{line}: .*{message}"
    ):
        read_course(course.root).faults.report()


def test_a_page_saved_on_windows_reads_the_same(course):
    def sources():
        return [cell.source for cell in read_course(course.root).notebook_pages[0].cells]

    path = course.page(WITH_EXERCISE)
    clean = sources()
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert sources() == clean


@pytest.mark.parametrize(
    ("answer", "starter"),
    [
        ("def a(x):\n    # BEGIN SOLUTION\n    b = x\n    # END SOLUTION", "def a(x):\n    ..."),
        ("k = 1\n# BEGIN SOLUTION\nt = 2\nb, a = t, k\n# END SOLUTION", "k = 1\na = ...\nb = ..."),
        ("#begin solution\ndef a():\n    b = 1\n### END SOLUTION", "a = ..."),
    ],
)
def test_the_starter_blanks_only_the_names_that_are_asked_for(answer, starter):
    assert starter_code(Cell(True, answer, {}, "page.md", 1), ["a", "b"]) == starter


@pytest.mark.parametrize("url", ["github.com/a/b", 'https://github.com/a/b"; import os'])
def test_a_repository_url_that_is_not_one_is_refused(course, url):
    course.page(WITH_EXERCISE)
    course.configure(repository={"url": url})
    with pytest.raises(CourseError, match=r"repository\.url"):
        read_course(course.root).faults.report()


@pytest.mark.parametrize(
    "setting",
    [
        {"withhold_solutions": ["logistic-regresion"]},
        {"withhold_solutions": "logistic-regression"},
        {"withhold-solutions": ["logistic-regression"]},
    ],
)
def test_a_slip_in_withholding_is_refused_rather_than_publishing_solutions(course, setting):
    course.page(WITH_EXERCISE)
    course.configure(**setting)
    with pytest.raises(CourseError, match="withhold_solutions"):
        read_course(course.root).faults.report()
