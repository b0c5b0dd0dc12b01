"""Start each kernel as a fresh fork of one process that has done the slow imports.

nbval still runs every page in an ordinary kernel, so a page cannot come to rely on this.
"""

import atexit
import multiprocessing.util
import os
import signal
import threading
from contextlib import suppress
from subprocess import Popen
from typing import Any, cast

from jupyter_client.connect import KernelConnectionInfo
from jupyter_client.provisioning.local_provisioner import LocalProvisioner

# At exit multiprocessing ends its daemons and then waits for all, so none may start in between.
# This handler runs first, because it is registered after that of multiprocessing.util.
_MAY_START = threading.Lock()
atexit.register(_MAY_START.acquire)


class ForkProvisioner(LocalProvisioner):
    async def launch_kernel(self, cmd: list[str], **kwargs: Any) -> KernelConnectionInfo:
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload([f"{__package__}.warm"])
        arguments = cmd[cmd.index("-f") :]
        process = context.Process(target=_run, args=(arguments, kwargs["cwd"], kwargs["env"]))
        # Otherwise an interrupted build would wait for its kernels instead of ending them.
        process.daemon = True
        with _MAY_START:
            process.start()
        self.process = cast("Popen[bytes]", _AsPopen(process))
        self.pid = self.pgid = process.pid
        return self.connection_info


def _run(*arguments: Any) -> None:
    # Already imported in the fork server, and never needed in the build's own process.
    from .warm import become_kernel

    become_kernel(*arguments)


class _AsPopen:
    """The part of `subprocess.Popen` that jupyter_client uses."""

    stdin = stdout = stderr = None

    def __init__(self, process: Any) -> None:
        self._process = process
        self.kill, self.terminate = process.kill, process.terminate

    def poll(self) -> Any:
        return self._process.exitcode

    def wait(self) -> Any:
        self._process.join()
        return self.poll()

    def send_signal(self, number: signal.Signals) -> None:
        with suppress(ProcessLookupError):
            os.kill(self._process.pid, number)
