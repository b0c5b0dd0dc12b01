"""What the build works out from the pages: times, prerequisites, routes and the quiz's order."""

import re
from collections import Counter

from support.small_course import WITH_EXERCISE, cell

from coursekit.publishing.notebooks.student import student_notebook
from coursekit.publishing.source.course import read_course
from coursekit.publishing.source.page import parse_page
from coursekit.publishing.source.quiz import Question

MATHS = frozenset(["dollarmath"])
QUESTION = """
+++ {"tags": ["exercise"], "id": "%s"}

### %s

+++ {"tags": ["solution"]}

So.

+++
"""


def lesson(*minutes, lead=""):
    """A section for each number, which takes that long by the rule."""
    sections = [
        f"\n## Part {n}\n\n{'word ' * 120 * (count - 4)}\n{QUESTION % (f'q{n}', n)}"
        for n, count in enumerate(minutes)
    ]
    return f"{lead or '# Lesson'}\n{cell('1')}{''.join(sections)}"


def notes(course):
    read = read_course(course.root)
    text = "\n".join(c.source for c in student_notebook(read.notebook_pages[0], read).cells)
    return re.findall(r"\*\*Time:.*|halfway|\*\d+ minutes|## Part \d", text)


def test_a_lesson_and_its_sections_get_their_times_and_a_long_one_is_split(course):
    course.page(lesson(20, 25))
    assert notes(course) == [
        "**Time:** about 45 minutes.", "## Part 0", "*20 minutes", "## Part 1", "*25 minutes",
    ]  # fmt: skip
    course.page(lesson(20, 40, 30, 20))
    found = notes(course)
    assert found[0] == "**Time:** about 110 minutes, in two sittings."
    assert found[found.index("halfway") + 1] == "## Part 2"
    course.build("-W")
    assert all(note in course.built() for note in ["about 110 minutes", "halfway", "40 minutes"])


def test_a_lesson_that_states_its_own_time_keeps_it(course):
    course.page(lesson(20, lead="# Lesson\n\n**Time:** 90 minutes."))
    assert notes(course) == ["**Time:** 90 minutes.", "## Part 0"]
    assert read_course(course.root).syllabus.lessons[0].minutes == 90


def test_the_tables_follow_what_each_lesson_states(course):
    course.page(lesson(30), "a")
    course.page(lesson(30, lead="# B\n\nUnlike [a](a.md), this needs nothing."), "b")
    course.page(lesson(30, lead="# C\n\n**You need** [a](a.md)."), "c")
    lead = '+++ {"route": "To D"}\n\n# D\n\n**You need** [a](a.md) and\n[c](c.md).'
    course.page(lesson(30, lead=lead), "d")
    tables = "# Welcome\n\n<!-- table of lessons -->\n\n<!-- table of routes -->\n"
    (course.root / "book/index.md").write_text(tables)
    shown = read_course(course.root).home.cells[0].source
    assert "| 2. [B](<part/b.md>) | 30 | 1 | None |" in shown
    shown = re.sub(r"\[(\w)\]\(.*?\)", r"\1", shown)
    assert "| 4. D | 30 | 1 | 3 |" in shown and "| To D | 1, 3, 4 | 1.5 |" in shown


def quiz(question, options):
    written = "".join(f"\n- [{'x' if o == 'Yes' else ' '}] {o}\n\n  Reply {o}\n" for o in options)
    page = parse_page(f'+++ {{"tags": ["quiz"]}}\n\n{question}\n{written}', "a", MATHS)
    [block] = page.blocks
    assert all(option.reply == f"Reply {option.text}" for option in block.options)
    return "".join(option.letter for option in block.options if option.is_right)


def test_the_right_option_lands_anywhere_wherever_its_author_put_it():
    keys = [quiz(f"Question {n}?", ["Yes", "No", "Never"]) for n in range(150)]
    assert keys == [quiz(f"Question {n}?", ["Never", "No", "Yes"]) for n in range(150)]
    assert set(keys) == set("ABC") and min(Counter(keys).values()) > 30


def test_the_notebook_keeps_the_sites_order_although_it_rewrites_links(course):
    options = "".join(f"\n- [ ] Option {n} [home](../index.md)\n\n  No.\n" for n in range(6))
    course.page(WITH_EXERCISE + options)
    read = read_course(course.root)
    [page] = read.notebook_pages
    [question] = [block for block in page.blocks if isinstance(block, Question)]
    in_notebook = student_notebook(page, read).cells[-2].source
    order = re.compile(r"Option \d")
    assert order.findall(in_notebook) == order.findall(" ".join(o.text for o in question.options))
