"""Run one page in a fresh kernel, and refuse outputs that should not be published."""

import ast
import os
import re
import subprocess
import sys
import tempfile
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

from .cells import Cell
from .forking import ONE_THREAD, ForkProvisioner
from .page import Page, role

_LIST_MODULES = "[name for name in __import__('sys').modules if name.startswith('coursekit')]"
# How pandas marks a shortened table or series, and NumPy an array.
_SHORTENED = re.compile(
    r"^\.\.+ .*\.\.|^ +\.\.+ *$|[\d,] +\.\.\.,? +-?\d|^ +\.\.\.,$", re.MULTILINE
)
_ANSI_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


@dataclass
class Run:
    """The outputs of each code cell, and the `coursekit` modules that the page imported."""

    outputs: list[list[dict[str, Any]]]
    modules: list[str]


def run_page(page: Page, cell_timeout: int, *, fork: bool) -> Run:
    sources = [cell.source for cell in page.code_cells] + [f"print({_LIST_MODULES})"]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(s) for s in sources])
    with tempfile.TemporaryDirectory() as scratch:
        manager = _kernel_manager(scratch, fork)
        client = NotebookClient(
            notebook,
            km=manager,
            timeout=cell_timeout,
            record_timing=False,
            coalesce_streams=True,
            shutdown_kernel="immediate",
        )
        # The maintainer's own IPython profile and plotting backend must not shape the outputs.
        environment = os.environ | ONE_THREAD | {"IPYTHONDIR": scratch}
        environment.pop("MPLBACKEND", None)
        with client.setup_kernel(cwd=scratch, env=environment, cleanup_kc=True), _sweeper(manager):
            for index, cell in enumerate(page.code_cells):
                _run_cell(client, index, cell)
            listing = client.execute_cell(notebook.cells[-1], len(sources) - 1)
    modules = ast.literal_eval(listing.outputs[0].text)
    return Run([cell.outputs for cell in notebook.cells[:-1]], modules)


def _kernel_manager(scratch: str, fork: bool) -> AsyncKernelManager:
    # With no kernel folders to search, "python3" is this interpreter and not one that the user
    # registered. Socket files need no network, and two kernels cannot race for a port.
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    if os.name == "posix":
        manager.transport, manager.ip = "ipc", os.path.join(scratch, ".kernel")
    # Elsewhere, forking a process that has loaded the system's libraries is not safe.
    if fork and sys.platform == "linux":
        manager.provisioner = ForkProvisioner(kernel_spec=manager.kernel_spec, parent=manager)
    return manager


def _sweeper(manager: AsyncKernelManager) -> AbstractContextManager[object]:
    """End the kernel and every process that the page started, however the block is left.

    The shell waits for its input to close, which happens even if this process is killed.
    """
    group = getattr(manager.provisioner, "pgid", None)
    if group is None:
        return nullcontext()
    return subprocess.Popen(
        ["sh", "-c", f"read -r _; kill -s KILL -- -{group}"],
        stdin=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _run_cell(client: NotebookClient, index: int, cell: Cell) -> None:
    where = f"code cell {index + 1}"
    try:
        outputs = client.execute_cell(client.nb.cells[index], index).outputs
    except CellTimeoutError as error:
        raise cell.error(
            f"{where} was still running after {client.timeout} s (execute.timeout in _config.yml)"
        ) from error
    except DeadKernelError as error:
        raise cell.error(f"the kernel died in {where}; it may have run out of memory") from error
    except CellExecutionError as error:
        raise cell.error(f"{where} failed. {_ANSI_COLOUR.sub('', error.traceback)}") from None
    for output in outputs:
        if output.get("name") == "stderr":
            raise cell.error(f"{where} let a warning escape:\n{output.text}")
        # Neither nbval nor sync could notice a change in what is not shown.
        if _SHORTENED.search(output.get("text") or output.get("data", {}).get("text/plain", "")):
            raise cell.error(f"{where} hides rows or columns behind '...'; show fewer, or all")
    if role(cell) == "check":
        shown = outputs[-1] if outputs else {}
        if shown.get("metadata", {}).get("text/html", {}).get("verdict") != "correct":
            said = shown.get("data", {}).get("text/plain", "It showed no verdict.")
            raise cell.error(f"{where}: the solution does not pass its check. {said}")
