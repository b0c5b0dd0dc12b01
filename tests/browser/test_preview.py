import socket
import subprocess

from playwright.sync_api import expect
from support import BIN, ROOT
from support.small_course import PLAIN, edit


def test_saving_a_page_reloads_it_in_the_browser(new_tab, course):
    page = course.page(PLAIN)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [BIN / "python", ROOT / "scripts/serve.py", str(port)]
    with subprocess.Popen(command, cwd=course.root, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert any("Start watching changes" in line for line in server.stderr)
            tab = new_tab()
            tab.goto(f"http://127.0.0.1:{port}/book/part/logistic-regression.html")
            assert any("Browser Connected" in line for line in server.stderr)
            edit(page, "Some prose", r"$\nosuch$")
            assert any("cannot typeset" in line for line in server.stderr)
            for old, new in [(r"$\nosuch$", "Other prose"), ("6 * 7", "4242")]:
                assert any("Browser Connected" in line for line in server.stderr)
                edit(page, old, new)
                expect(tab.get_by_text(new).last).to_be_visible(timeout=60_000)
        finally:
            server.terminate()
