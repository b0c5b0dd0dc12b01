"""How many pages may run at once, and with how many threads."""

from collections.abc import Iterator
from pathlib import Path

import psutil

# Pages run side by side, so each gets one thread. That also fixes the order of summation.
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")

_BYTES_FOR_A_PAGE = 600 * 2**20
_OWN_GROUPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")
# By controller, which version 2 of control groups leaves unnamed.
_LIMIT_FILES = {"": "memory.max", "memory": "memory.limit_in_bytes"}


def kernels_at_once() -> int:
    """As many as this process has cores for, and room for."""
    # This loads NumPy, which must wait until a fork server has set its number of threads.
    from joblib import cpu_count

    memory = min([psutil.virtual_memory().available, *_memory_limits()])
    return int(max(1, min(cpu_count(), memory // _BYTES_FOR_A_PAGE)))


def _memory_limits() -> Iterator[int]:
    """What a container or a job scheduler allows. psutil reports the whole machine's memory."""
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else []:
        _, controller, group = line.split(":", 2)
        if controller not in _LIMIT_FILES:
            continue
        own = Path(group.lstrip("/"))
        for folder in [own, *own.parents]:
            file = _GROUPS / controller / folder / _LIMIT_FILES[controller]
            if file.exists() and (limit := file.read_text().strip()).isdigit():
                yield int(limit)
