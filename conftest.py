"""Settings for nbval, which runs the solution notebooks."""

from typing import Any

from coursekit.publishing.execution.outputs import EXPLORER, INCIDENTAL


def pytest_collectstart(collector: Any) -> None:
    if collector.path.suffix == ".ipynb":
        # nbval would compare an explorer's coordinates to the last digit, and print them all on a
        # mismatch. `coursekit sync --check` compares them, and the figures, with a tolerance.
        collector.skip_compare += (EXPLORER,)
        collector.sanitize_patterns.update(dict.fromkeys(INCIDENTAL, ""))
