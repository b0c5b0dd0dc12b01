"""After a hang, a crash or a kill: a clear message, no process left, and a right next build."""

import os
import signal
import subprocess
import time

import psutil
import pytest
from support import BIN
from support.small_course import PLAIN, edit


def start_build(course):
    command = [BIN / "jupyter-book", "build", "."]
    return subprocess.Popen(
        command,
        cwd=course.root,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        # Tests that run in the background inherit an order to ignore Ctrl+C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )


def wait_for(path):
    for _ in range(1200):
        if path.exists() and path.read_text():
            return path.read_text()
        time.sleep(0.05)
    raise TimeoutError(path)


def assert_all_end(processes):
    for _ in range(200):
        if not (alive := [p for p in processes if p.is_running() and p.status() != "zombie"]):
            return
        time.sleep(0.05)
    pytest.fail(f"left behind: {alive}")


@pytest.fixture
def gate(course, tmp_path):
    """A page that starts a process of its own, says so, and then waits for this file to exist."""
    code = (
        "import os, pathlib, subprocess, time\n"
        "subprocess.Popen(['sleep', '100'])\n"
        f"pathlib.Path({str(tmp_path / 'started')!r}).write_text(str(os.getpid()))\n"
        f"while not os.path.exists({str(tmp_path / 'gate')!r}):\n    time.sleep(0.05)\n"
        "print(6 * 707)"
    )
    course.page(PLAIN.replace("print(6 * 7)", code))
    return tmp_path / "gate"


@pytest.mark.parametrize(
    ("fault", "other_pages"),
    # With two other pages, the kernels are forks.
    [
        ("hang", 0),
        ("hang", 2),
        ("kernel dies", 0),
        ("kernel dies", 2),
        ("Ctrl+C", 0),
        ("Ctrl+C", 2),
        ("killed", 0),
        ("killed", 2),
    ],
)
def test_a_build_that_ends_badly_leaves_nothing_running_and_the_next_is_right(
    course, gate, fault, other_pages
):
    for number in range(other_pages):
        course.page(PLAIN, f"other-{number}")
    if fault == "hang":
        course.configure(execute={"timeout": 3})
    build = start_build(course)
    kernel = psutil.Process(int(wait_for(gate.with_name("started"))))
    descendants = psutil.Process(build.pid).children(recursive=True)
    if fault == "kernel dies":
        kernel.kill()
    elif fault != "hang":
        build.send_signal(signal.SIGINT if fault == "Ctrl+C" else signal.SIGKILL)
    printed = build.communicate(timeout=60)[0]
    message = {
        "hang": "logistic-regression.md:20: code cell 1 was still running after 3 s",
        "kernel dies": "logistic-regression.md:20: the kernel died in code cell 1",
        "Ctrl+C": "Interrupted",
    }
    assert build.returncode != 0 and message.get(fault, "") in printed
    assert_all_end(descendants)
    gate.touch()
    course.build("-W")
    assert "4242" in course.built()


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux lets a signal be sent to a thread")
def test_ctrl_c_ends_a_build_whichever_thread_receives_it(course, gate):
    build = start_build(course)
    wait_for(gate.with_name("started"))
    workers = [
        thread.id for thread in psutil.Process(build.pid).threads() if thread.id != build.pid
    ]
    os.kill(workers[0], signal.SIGINT)
    assert "Interrupted" in build.communicate(timeout=30)[0]


def test_a_build_killed_between_reading_and_writing_is_finished_by_the_next(course, tmp_path):
    page = course.page(PLAIN)
    (tmp_path / "saboteur.py").write_text(
        "import os\n"
        "def setup(app):\n"
        "    app.connect('doctree-resolved', lambda *_: os.environ.get('DIE') and os._exit(9))\n"
    )
    edit(course.root / "_config.yml", "- myst_nb", "- myst_nb\n    - saboteur")
    env = {"PYTHONPATH": str(tmp_path)}
    course.build(env=env)
    edit(page, "Some prose", "Other prose")
    course.build(env=env | {"DIE": "1"}, succeeds=False)
    assert "Other prose" not in course.built()
    course.build(env=env)
    assert "Other prose" in course.built()


def test_a_second_build_waits_for_the_first_and_reuses_its_work(course, gate):
    first = start_build(course)
    wait_for(gate.with_name("started"))
    second = start_build(course)
    assert any("Waiting for another build" in line for line in second.stdout)
    gate.touch()
    first.communicate(timeout=60)
    assert "Executing" not in second.communicate(timeout=60)[0]
    assert first.returncode == second.returncode == 0 and "4242" in course.built()
