"""Each way in which a site or a notebook could go stale, made to happen in a small course."""

import os
import re
import shutil

import nbformat
import pytest
from support import ROOT, run
from support.small_course import FIGURE, PLAIN, SECRETS, WITH_EXERCISE, edit, read_notebook

from coursekit.publishing.execution.outputs import EXPLORER
from coursekit.publishing.notebooks.comparison import same_outputs
from coursekit.publishing.source.errors import CourseError

SOLUTIONS = "notebooks/solutions/part/logistic-regression.ipynb"


def executed(printed):
    return re.findall(r"Executing book/part/(.*)\.md", printed)


def everything_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file()).lower()


def test_prose_starts_no_kernel_and_code_runs_its_own_page_once_whatever_the_file_times(course):
    page, _ = course.page(PLAIN), course.page(PLAIN, "other")
    course.build()
    for old, new, shown, ran in [
        ("Some prose", "Other prose", "Other prose", []),
        ("6 * 7", "6 * 707", "4242", ["logistic-regression"]),
    ]:
        edit(page, old, new)
        os.utime(page, (0, 0))
        assert executed(course.build()) == ran and shown in course.built()
    course.sync()
    assert course.reported == []


def test_a_changed_helper_data_file_or_library_version_runs_the_pages_again(course, tmp_path):
    package = shutil.copytree(ROOT / "src/coursekit", tmp_path / "path/coursekit")
    (package / "helper.py").write_text("WORD = 'first'")
    course.page(PLAIN.replace("print(6 * 7)", "from coursekit.helper import WORD\nprint(WORD * 2)"))
    course.page(PLAIN, "other")
    env = {"PYTHONPATH": str(package.parent)}
    course.build(env=env)

    (package / "helper.py").write_text("WORD = 'second'")
    assert executed(course.build(env=env)) == ["logistic-regression"]
    assert "secondsecond" in course.built()
    library = package.parent / "library-2.0.dist-info/METADATA"
    for path, content in [
        (package / "datasets/data/mutag.json.xz", "changed"),
        (package / "plots/palette.csv", "anywhere in the package"),
        (library, "Name: library\nVersion: 2.0"),
    ]:
        path.parent.mkdir(exist_ok=True)
        path.write_text(content)
        assert len(executed(run("coursekit", "sync", cwd=course.root, env=env))) == 2


def test_a_renamed_page_leaves_nothing_behind_and_every_menu_follows(course):
    old = course.page(PLAIN.replace("Lesson", "Oldtitle") + FIGURE, "oldname")
    course.page(PLAIN)
    course.build()
    old.unlink()
    course.page(PLAIN.replace("Lesson", "Newtitle"), "newname")
    course.build("-W")
    assert not [*course.html.rglob("oldname*"), *course.html.glob("_images/*")]
    assert b"oldtitle" not in everything_in(course.html) and "Newtitle" in course.built()


def test_a_new_title_reaches_other_menus_even_if_a_cell_comes_before_it(course):
    page = course.page("A preamble.\n\n+++\n\n# Oldtitle\n")
    course.build()
    edit(page, "Oldtitle", "Newtitle")
    course.build()
    assert b"oldtitle" not in everything_in(course.html)


def test_a_replaced_picture_or_download_is_published_whatever_its_file_time(course):
    page = course.page(PLAIN.replace("Some prose.", "![A picture](a.svg) and [data](a.csv)"))
    for content in ("<svg>1</svg>", "<svg>2</svg>"):
        for name in ("a.svg", "a.csv"):
            page.with_name(name).write_text(content)
            os.utime(page.with_name(name), (0, 0))
        course.build("-W")
        assert [path.read_text() for path in course.html.rglob("a.*")] == [content] * 3


def test_a_file_deleted_from_the_site_returns_and_a_page_without_code_loses_its_notebook(course):
    course.page(PLAIN)
    course.build()
    (course.html / "searchindex.js").unlink()
    course.build()
    assert "prose" in (course.html / "searchindex.js").read_text()
    course.page("# Lesson\n")
    course.build()
    assert not any(course.html.rglob("*.ipynb"))


def test_withheld_solutions_leave_no_trace_even_over_an_earlier_build(course):
    plot = 'import matplotlib.pyplot as plt\nplt.plot([1])\nprint("output" + "word")'
    text = WITH_EXERCISE.replace('print("output" + "word")', plot)
    course.page(
        text.replace(":tags: [solution]", ":tags: [solution]\n:alt: Altword is in this one.")
    )
    course.build()
    assert any(course.html.glob("_images/*.png"))
    course.configure(withhold_solutions=["logistic-regression"])
    assert "Warning" not in course.build("-W")
    site = everything_in(course.html)
    assert not any(word.lower().encode() in site for word in [*SECRETS, "altword", "worked sol"])
    assert not any(course.html.glob("_images/*"))
    assert "Hintword" in course.built() and "Open all solutions" not in course.built()


def test_a_warning_fails_the_second_strict_build_too(course):
    course.page(PLAIN.replace("Some prose.", "#### Too deep"))
    for _ in range(2):
        assert "Non-consecutive header" in course.build("-W", "--keep-going", succeeds=False)


@pytest.mark.parametrize(
    "code",
    [
        "print(value)",
        "import matplotlib.pyplot as plt\nplt.plot([0, value, 9], 'o')\nplt.show()",
        "import numpy as np\nprint(np.random.default_rng().random())",
    ],
    ids=["number", "figure", "unseeded draw"],
)
def test_check_notices_an_output_that_changed_while_its_code_did_not(course, monkeypatch, code):
    course.page(
        PLAIN.replace("print(6 * 7)", f"import os\nvalue = int(os.environ['VALUE'])\n{code}")
    )
    monkeypatch.setenv("VALUE", "4")
    course.sync()
    monkeypatch.setenv("VALUE", "5")
    shutil.rmtree(course.root / "_build")
    assert course.sync(write=False) == [SOLUTIONS]


@pytest.mark.parametrize(
    "shown",
    [
        "pd.DataFrame({'a': range(99)})",
        "print(pd.DataFrame({'a': np.arange(999) / 7}))",
        "pd.Series(range(99))",
        "pd.DataFrame(np.eye(40))",
        "np.arange(5000)",
    ],
)
def test_a_table_may_not_hide_a_row_in_which_a_change_would_go_unseen(course, shown):
    course.page(PLAIN.replace("print(6 * 7)", f"import numpy as np, pandas as pd\n{shown}"))
    with pytest.raises(CourseError, match="hides rows or columns"):
        course.sync()


@pytest.mark.parametrize("outputs", [[], [nbformat.v4.new_output("stream", text="43\n")]])
def test_check_notices_outputs_that_were_cleared_or_edited_by_hand(course, outputs):
    course.page(PLAIN)
    course.sync()
    notebook = read_notebook(course.notebook("solutions"))
    notebook.cells[1].outputs = outputs
    nbformat.write(notebook, course.notebook("solutions"))
    assert course.sync(write=False) == [SOLUTIONS]


def test_an_explorer_may_differ_by_rounding_but_not_by_a_moved_line_or_a_number():
    def explorer(path, caption="error 0.1 so far"):
        return [{"data": {EXPLORER: {"values": f"0,{path}\n", "caption": caption}}}]

    before = explorer("M1.0 2.0L3.0 -4.0Z")
    assert same_outputs(before, explorer("M1.1 2.0L3.0 -4.1Z"))
    assert not same_outputs(before, explorer("M1.0 2.0L3.5 -4.0Z"))
    assert not same_outputs(before, explorer("M1.0 2.0L3.0 -4.0Z", "error 0.2 so far"))
