"""Preview the site on loopback, rebuilding it and reloading the browser on every save."""

import gc
import multiprocessing
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection

from livereload import Server
from livereload.handlers import LiveReloadHandler
from livereload.watcher import Watcher
from tornado.ioloop import PeriodicCallback


def build_on_request(requests: Connection) -> None:
    """Most of a small build is Python's start and imports, so one process makes them all."""
    from jupyter_book.cli.main import main

    with suppress(EOFError, KeyboardInterrupt):
        while requests.recv():
            # A failed build prints its cause and leaves the last good site up.
            try:
                main(["build", ".", "--quiet"], standalone_mode=False)
            except SystemExit as stop:
                print(stop.code, file=sys.stderr)
            except Exception:
                traceback.print_exc(limit=0)
            requests.send(True)
            # Every build searches all objects that are not frozen, for sphinx-external-toc.
            gc.unfreeze()
            gc.collect()
            gc.freeze()


class Builder:
    def __init__(self) -> None:
        self._requests: Connection | None = None

    def build(self) -> None:
        if self._requests is None:
            self._requests, theirs = multiprocessing.Pipe()
            spawn = multiprocessing.get_context("spawn")
            spawn.Process(target=build_on_request, args=[theirs]).start()
            theirs.close()
        try:
            self._requests.send(True)
            self._requests.recv()
        except (EOFError, OSError):
            print("The build's process died. The next save starts another.", file=sys.stderr)
            self.stop()

    def stop(self) -> None:
        if self._requests:
            self._requests.close()
        self._requests = None

    def build_afresh(self) -> None:
        """For a change to what the process has already imported."""
        self.stop()
        self.build()


class PromptWatcher(Watcher):
    def start(self, callback: Callable[[], None]) -> bool:
        # livereload's own would look for changes only every 800 ms.
        PeriodicCallback(callback, 50).start()
        return True


if __name__ == "__main__":
    # Otherwise a save within three seconds of the last would not reach the browser.
    LiveReloadHandler.DEFAULT_RELOAD_TIME = 0
    builder, server = Builder(), Server(watcher=PromptWatcher())
    for watched in ["book", "_config.yml", "_toc.yml"]:
        server.watch(watched, builder.build)
    for watched in ["src", ".venv/.ready"]:
        server.watch(watched, builder.build_afresh)
    try:
        print("Building the site", file=sys.stderr)
        builder.build()
        server.serve(root="_build/html", host="127.0.0.1", port=int((sys.argv[1:] or [8000])[0]))
    finally:
        builder.stop()
