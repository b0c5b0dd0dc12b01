"""What a fork server holds ready, so that no page has to import it again.

Starting Python and importing these takes longer than most pages' own work.
"""

import multiprocessing
import os
import threading

from .capacity import ONE_THREAD

# Read when the libraries are first imported.
os.environ.update(ONE_THREAD, MPLBACKEND="module://matplotlib_inline.backend_inline")

import altair  # noqa: F401
import matplotlib.pyplot  # noqa: F401
import pandas  # noqa: F401
import scipy.stats  # noqa: F401
import sklearn.datasets
import sklearn.inspection
import sklearn.svm  # noqa: F401
from ipykernel.kernelapp import IPKernelApp


def become_kernel(arguments: list[str], cwd: str, environment: dict[str, str]) -> None:
    # A daemon may not start processes, but a page may.
    multiprocessing.current_process().daemon = False
    os.setsid()
    os.chdir(cwd)
    os.environ.update(environment)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    # Told of a parent, the kernel does not print how to connect to it by hand.
    IPKernelApp.launch_instance([*arguments, f"--IPKernelApp.parent_handle={os.getppid()}"])


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
