"""Time builds and weigh pages, beside stock Jupyter Book with the same pages and environment.

python benchmarks/builds.py                the comparison
python benchmarks/builds.py --ten-times    the lessons, against ten copies of them
"""

import argparse
import gzip
import re
import resource
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit
from urllib.request import url2pathname

from playwright.sync_api import sync_playwright

from coursekit.publishing.source.course import read_course

ROOT = Path(__file__).parents[1]
STOCK_SETTINGS = """\
only_build_toc_files: true
execute: {execute_notebooks: cache, timeout: 120, run_in_temp: true}
parse: {myst_enable_extensions: [dollarmath]}
sphinx: {config: {myst_heading_anchors: 3}}
"""


def build(folder: Path) -> float:
    start = time.perf_counter()
    command = [Path(sys.executable).with_name("jupyter-book"), "build", "."]
    subprocess.run(command, cwd=folder, capture_output=True, check=True)
    return time.perf_counter() - start


def time_edits(folder: Path) -> dict[str, float]:
    page = min(folder.glob("book/**/kernel-svm.md"))

    def after_edit(old: str, addition: str) -> float:
        assert old in page.read_text()
        page.write_text(page.read_text().replace(old, old + addition, 1))
        return build(folder)

    return {
        "Cold": build(folder),
        "No change": median(build(folder) for _ in range(3)),
        "Prose edit": median(after_edit("two noisy rings", " again") for _ in range(3)),
        "Code edit to one page": after_edit("import numpy as np", "  # edited"),
    }


def time_preview(folder: Path) -> float:
    """Seconds from saving a page under `make serve` until the browser shows the new text."""
    page = folder / "book/kernels/kernel-svm.md"
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, ROOT / "scripts/serve.py", str(port)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    seconds = []
    with subprocess.Popen(command, cwd=folder, **quiet) as server, sync_playwright() as playwright:
        try:
            next(line for line in server.stderr if "Start watching" in line)
            tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            tab.goto(f"http://127.0.0.1:{port}/book/kernels/kernel-svm.html")
            for edit in range(7):
                next(line for line in server.stderr if "Browser Connected" in line)
                time.sleep(1)
                text = page.read_text().replace("two noisy rings", f"two noisy rings v{edit}", 1)
                start = time.perf_counter()
                with tab.expect_navigation(wait_until="domcontentloaded"):
                    page.write_text(text)
                seconds.append(time.perf_counter() - start)
                assert f"rings v{edit}" in tab.content()
        finally:
            server.terminate()
    return median(seconds)


def print_table(first: dict[str, float], second: dict[str, float]) -> None:
    for case in first:
        ratio = first[case] / second[case]
        print(f"| {case} | {first[case]:.2f} s | {second[case]:.2f} s | {ratio:.2f} |")


def lesson_weights(site: Path) -> list[int]:
    """Gzipped kB that each lesson loads on arrival, apart from figures and other hosts."""
    weights, loaded = [], set[str]()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for page in set(site.glob("book/*/*.html")) - set(site.glob("book/exams/*")):
            loaded.clear()
            tab = browser.new_page()
            tab.route(re.compile("^http"), lambda route: route.abort())
            tab.on("requestfinished", lambda request: loaded.add(request.url))
            tab.goto(page.as_uri())
            files = {Path(url2pathname(urlsplit(url).path)) for url in loaded}
            kept = [file for file in files if file.parent.name not in {"_images", "_explorers"}]
            weights.append(sum(len(gzip.compress(file.read_bytes())) for file in kept) // 1000)
            tab.close()
    return weights


def compare(scratch: Path) -> None:
    for name in ("stock", "ours"):
        shutil.copytree(ROOT / "book", scratch / name / "book")
        for file in ("_config.yml", "_toc.yml"):
            shutil.copy(ROOT / file, scratch / name)
    (scratch / "ours/.runtime").symlink_to(ROOT / ".runtime")
    (scratch / "stock/_config.yml").write_text(STOCK_SETTINGS)
    stock, ours = time_edits(scratch / "stock"), time_edits(scratch / "ours")
    preview = "Prose edit, under make serve"
    print_table(
        stock | {preview: stock["Prose edit"]}, ours | {preview: time_preview(scratch / "ours")}
    )
    for name in ("stock", "ours"):
        weights = lesson_weights(scratch / name / "_build/html")
        print(f"{name}: lessons weigh {min(weights)} to {max(weights)} kB")


def scale(scratch: Path) -> None:
    lessons = read_course(ROOT).syllabus.lessons
    pages = [lesson.page.docname.removeprefix("book/") for lesson in lessons]
    seconds = {}
    for copies in (1, 10):
        folder, toc = scratch / str(copies), "format: jb-book\nroot: book/index\nchapters:\n"
        for copy in range(copies):
            shutil.copytree(ROOT / "book", folder / f"book/{copy}")
            toc += "".join(f"  - file: book/{copy}/{page}\n" for page in pages)
        (folder / "book/index.md").write_text("# Home\n")
        (folder / "_toc.yml").write_text(toc)
        shutil.copy(ROOT / "_config.yml", folder)
        (folder / ".runtime").symlink_to(ROOT / ".runtime")
        seconds[copies] = time_edits(folder)
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024
        print(f"{copies * len(pages)} lessons: the largest process took {peak} MB")
    print_table(seconds[10], seconds[1])


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--ten-times", action="store_true")
    benchmark = scale if parser.parse_args().ten_times else compare
    with tempfile.TemporaryDirectory() as temporary:
        benchmark(Path(temporary))
