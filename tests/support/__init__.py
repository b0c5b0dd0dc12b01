"""What tests in several folders need."""

import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from coursekit.publishing.source.course import read_course

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent


def course_pages():
    return list(read_course(ROOT).pages.values())


def run(program, *arguments, cwd, succeeds=True, env=None):
    """Run a program of this environment, or one given by its path; return all that it printed."""
    # Under GitHub Actions the first would give every test course a repository.
    environment = {k: v for k, v in os.environ.items() if k != "GITHUB_REPOSITORY"} | (env or {})
    result = subprocess.run(
        [BIN / program, *arguments],
        cwd=cwd,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=1800,
    )
    assert (result.returncode == 0) == succeeds, result.stdout
    return result.stdout


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@contextmanager
def serve(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
