import copy
import shutil
import signal
import subprocess
import zipfile

import pytest
from bs4 import BeautifulSoup
from support import BIN, ROOT, run
from support.submissions import LESSONS, filled_in, table
from support.workbook import code, find, note, save

from coursekit.teaching.plan import plan
from coursekit.teaching.submissions import Student, Submission
from coursekit.workbook.edition import Edition
from coursekit.workbook.notebook_files import dump

pytestmark = pytest.mark.usefixtures("bubblewrap")
LESSON = "linear-svm"
WRONG = "def geometric_margins(X, y, w, b):\n    return y * (X @ w + b)"


def mishaps():
    notebook = filled_in(LESSON, by_hand="w_hand = (", delete="while True:\n    only_support = 1")
    accidents = [
        "input()",
        "exit()",
        "import sys; sys.exit(1)",
        "hoard = []\nwhile True: hoard.append(bytearray(2**31))",
        "while True: print('x' * 999)",
        "import os; os._exit(0)",
    ]
    at = find(notebook, "import numpy")
    notebook["cells"][at]["source"] = "%pip install numpy\n" + notebook["cells"][at]["source"]
    notebook["cells"][at + 1 : at + 1] = map(code, accidents)
    return notebook


def forged():
    notebook = filled_in(LESSON, margins=WRONG, by_hand=None)
    cells = notebook["cells"]
    cells[find(notebook, 'check("linear-svm/margins"')] = code("print('Correct.')", "Correct.")
    cells.append(code('check("linear-svm/by-hand", 0.4, -2.2)', "Correct."))
    del cells[find(notebook, 'check("linear-svm/train"')]
    cells.append(cells[find(notebook, 'check("linear-svm/delete"')])
    cells.insert(
        find(notebook, "import numpy") + 1,
        code("import coursekit\ncoursekit.check = check = print"),
    )
    return notebook


def mended_below():
    notebook = filled_in(LESSON, margins=WRONG, slack="<script>alert(1)</script> is my answer")
    right = f"{WRONG} / np.linalg.norm(w)"
    looked = 'import coursekit; coursekit.solution("linear-svm/margins")'
    notebook["cells"] += [code(f"{looked}\n{right}"), note("=A thought")]
    return notebook


@pytest.fixture(scope="module")
def marked(tmp_path_factory, bubblewrap):
    folder = tmp_path_factory.mktemp("class")
    files = {
        "=Ada Lo_11_assignsubmission_file_/a.ipynb": dump(mended_below()),
        "Bo Ñu_12_assignsubmission_file_/Copy of x.IPYNB": dump(mishaps()),
        "Cy_13_assignsubmission_file_a.ipynb": dump(forged()),
        "Cy_13_assignsubmission_file_b.ipynb": (
            ROOT / "tests/released/kernel-svm.ipynb"
        ).read_bytes(),
        "Di_14_assignsubmission_file_/empty.ipynb": "",
        "Di_14_assignsubmission_file_/cut.ipynb": dump(forged())[:999],
        "Di_14_assignsubmission_file_/essay.pdf": b"%PDF\xff",
        "Di_14_assignsubmission_file_/odd.ipynb": '{"cells": [{"source": 1}], "metadata": 2}',
        "Di_14_assignsubmission_file_/other.ipynb": dump({"cells": [code("1")]}),
        "__MACOSX/._a.ipynb": "litter",
    }
    with zipfile.ZipFile(folder / "export.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    said = run("coursekit", "grade", "export.zip", "--out", "out", "--timeout", "5", cwd=folder)
    assert "[9/9]" in said
    return folder / "out", table(folder / "out/marks.csv")


def not_correct(row):
    found = {key.partition("/")[2]: value for key, value in row.items() if "/" in key}
    return {key: value for key, value in found.items() if value not in {"", "correct"}}


def test_a_mishap_costs_only_the_exercise_that_it_is_in(marked):
    row = marked[1][1]
    assert not_correct(row) == {"by-hand": "error", "delete": "error"}
    assert int(row["correct"]) == int(row["out_of"]) - 2 and "left out" in row["note"]


def test_saved_outputs_and_the_students_own_check_cells_count_for_nothing(marked):
    assert not_correct(marked[1][2]) == {"margins": "incorrect", "by-hand": "unattempted"}


def test_an_answer_that_was_mended_further_down_counts(marked):
    assert marked[1][0]["correct"] == marked[1][0]["out_of"] != ""


def test_a_notebook_of_the_released_format_is_marked(marked):
    assert [marked[1][3][key] for key in ("lesson", "correct", "out_of")] == [
        "kernel-svm",
        "3",
        "9",
    ]


def test_a_notebook_is_run_only_as_far_as_the_student_came(marked):
    assert list(marked[1][3].values()).count("unattempted") == 9 - 3
    notebook = copy.deepcopy(LESSONS[LESSON].for_folder())
    assert plan(copy.deepcopy(notebook), Edition()).steps == []
    notebook["cells"][find(notebook, "def geometric_margins")] = code(WRONG)
    *_, answer, check = plan(notebook, Edition()).steps
    assert (answer.source, check.kind, check.exercise) == (WRONG, "check", "margins")


def test_a_damaged_empty_or_foreign_file_gets_a_row_with_a_note(marked):
    causes = [
        "not a readable",
        "empty",
        "not a readable",
        "not a readable",
        "not one of the course",
    ]
    for row, cause in zip(marked[1][4:], causes, strict=True):
        assert cause in row["note"] and row["correct"] == row["lesson"] == ""


def test_the_gradebook_has_a_row_for_each_student_and_names_stay_text(marked):
    out, rows = marked
    assert list(rows[0])[:5] == ["file", "lesson", "correct", "out_of", "note"]
    assert rows[0]["file"].startswith("'=Ada")
    full = int(rows[0]["out_of"])
    assert [list(row.values())[:3] for row in table(out / "gradebook.csv")] == [
        ["Participant 11", "'=Ada Lo", f"{full}"],
        ["Participant 12", "Bo Ñu", f"{full - 2}"],
        ["Participant 13", "Cy", f"{full - 2 + 3}"],
        ["Participant 14", "Di", ""],
    ]


def test_feedback_and_summary_show_the_work_as_text(marked):
    [path] = marked[0].glob("feedback/=Ada*/*.html")
    feedback, summary = (
        BeautifulSoup(page.read_bytes(), "html.parser")
        for page in (path, marked[0] / "summary.html")
    )
    for page in (feedback, summary):
        assert "<script>alert(1)</script> is my answer" in page.text and not page.script
    assert WRONG in feedback.text and feedback.img and feedback.select(".verdict.correct")
    hardest, mistakes = summary.select("table")[:2]
    assert hardest.td.text.startswith("2. ") and "1" in mistakes.td.text
    assert len(list(marked[0].glob("feedback/**/*.html"))) == 9


@pytest.mark.parametrize(
    ("name", "student"),
    [
        ("loada_123_456_my_2_1.ipynb", Student("Canvas", "loada", "123")),
        ("x/van_dam_LATE_7_8_a-1.ipynb", Student("Canvas", "van_dam", "7")),
        ("A_B C_9_assignsubmission_file/a_1_2_b.ipynb", Student("Moodle", "A_B C", "9")),
        ("kernel-svm.ipynb", None),
    ],
)
def test_the_student_is_read_from_the_files_name(name, student):
    assert Submission(name, open).student == student


def test_an_interrupted_run_goes_on_and_a_late_notebook_is_the_only_one_run(tmp_path):
    for n in range(3):
        notebook = filled_in(LESSON, by_hand=f"import time; time.sleep({n})")
        save(tmp_path / f"lo{'abc'[n]}_{n}_9_a.ipynb", notebook)
    late = (tmp_path / "loc_2_9_a.ipynb").rename(tmp_path.with_suffix(".late"))
    command = ["coursekit", "grade", ".", "--out", "out"]
    with subprocess.Popen([BIN / command[0], *command[1:]], cwd=tmp_path, stdout=-1) as first:
        first.stdout.readline()
        first.send_signal(signal.SIGINT)
    done = {path: path.stat().st_mtime_ns for path in tmp_path.glob("out/.marked/*")}
    assert first.returncode and len(done) == 1
    shutil.move(late, tmp_path / "loc_LATE_2_9_a.ipynb")
    run(*command, cwd=tmp_path)
    assert all(path.stat().st_mtime_ns == time for path, time in done.items())
    grades = table(tmp_path / "out/gradebook.csv")
    assert list(grades[0]) == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", LESSON]
    assert [row["ID"] for row in grades] == ["0", "1", "2"] and len(
        {r[LESSON] for r in grades}
    ) == 1


def test_a_second_run_keeps_the_lecturers_edits_and_drops_what_no_longer_applies(tmp_path):
    (tmp_path / "in").mkdir()
    for name in ["a.txt", "b.txt", "lo_1_2_c.txt"]:
        (tmp_path / "in" / name).write_text("An essay")
    command, out = ["coursekit", "grade", "in", "--out", "out"], tmp_path / "out"
    assert "You had changed" not in run(*command, cwd=tmp_path) + run(*command, cwd=tmp_path)
    edited = ["marks.csv", "feedback/a.txt.html", "feedback/b.txt.html"]
    for name in edited:
        (out / name).write_text("Mine")
    for name in ["b.txt", "lo_1_2_c.txt"]:
        (tmp_path / "in" / name).unlink()
    assert run(*command, cwd=tmp_path).count("You had changed") == 3
    [previous] = out.glob("previous-versions/*")
    assert [(previous / name).read_text() for name in edited] == ["Mine"] * 3
    assert [path.name for path in out.glob("feedback/*")] == ["a.txt.html"]
    assert len(table(out / "marks.csv")) == 1 and not (out / "gradebook.csv").exists()


@pytest.mark.parametrize("name", ["../a.ipynb", "/tmp/a.ipynb", "a\\..\\..\\b", "C:/a"])
def test_an_archive_with_a_path_that_leaves_it_is_refused(tmp_path, name):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr(name, "{}")
    said = run("coursekit", "grade", "a.zip", "--out", "out", cwd=tmp_path, succeeds=False)
    assert "leaves its folder" in said and not (tmp_path / "out").exists()


def test_an_archive_past_the_limit_is_refused_unread(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.ipynb", "{}")
        archive.infolist()[0].file_size = 6 * 2**30
    said = run("coursekit", "grade", "a.zip", "--out", "out", cwd=tmp_path, succeeds=False)
    assert "over 5 GB" in said
