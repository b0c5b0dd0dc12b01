import psutil
import pytest
from support.small_course import PLAIN

from coursekit.publishing.execution import capacity


@pytest.mark.parametrize(
    ("membership", "file"),
    [
        ("0::/", "memory.max"),
        ("0::/job/step", "job/memory.max"),
        ("5:cpu:/job\n4:memory:/job", "memory/job/memory.limit_in_bytes"),
        # A container sees its own group as the root, but is told the host's name for it.
        ("4:memory:/docker/0a1b", "memory/memory.limit_in_bytes"),
    ],
)
def test_a_memory_limit_on_the_process_or_above_it_caps_the_kernels(
    tmp_path, monkeypatch, membership, file
):
    (tmp_path / "membership").write_text(f"{membership}\n")
    (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
    monkeypatch.setattr(capacity, "_OWN_GROUPS", tmp_path / "membership")
    monkeypatch.setattr(capacity, "_GROUPS", tmp_path)
    monkeypatch.setattr("joblib.cpu_count", lambda: 2)
    for limit, kernels in [("max", 2), (2**31, 2), (2**30, 1), (2**20, 1)]:
        (tmp_path / file).write_text(f"{limit}\n")
        assert capacity.kernels_at_once() == kernels


@pytest.mark.skipif(not hasattr(psutil.Process, "cpu_affinity"), reason="cannot pin a process")
def test_on_one_allowed_core_pages_take_turns(course, tmp_path):
    log = tmp_path / "log"
    code = (
        f"import time\nwith open({str(log)!r}, 'a', buffering=1) as log:\n"
        "    print('start', file=log)\n    time.sleep(0.5)\n    print('end', file=log)"
    )
    for name in ("one", "two"):
        course.page(PLAIN.replace("print(6 * 7)", code), name)
    process = psutil.Process()
    allowed = process.cpu_affinity()
    process.cpu_affinity(allowed[:1])
    try:
        course.sync()
    finally:
        process.cpu_affinity(allowed)
    assert log.read_text().split() == ["start", "end"] * 2
