"""Hand a learner the student notebooks."""

import json
import re
import shutil
from pathlib import Path

_PACKAGE = Path(__file__).parent
# With no site address, notebooks link up to the checkout's other folders, which are not copied.
_LINK_INTO_CHECKOUT = re.compile(r"\[([^][]+)\]\(\.\./\.\./[^)]+\)")


def copy_notebooks(folder: Path) -> tuple[list[Path], list[Path]]:
    """Return the notebooks that were written, and those that were there already and were kept."""
    source = _PACKAGE / "notebooks"
    if not source.is_dir():
        # An editable install runs from the checkout.
        source = _PACKAGE.parents[1] / "notebooks/student"
    written, kept = [], []
    for notebook in sorted(source.rglob("*.ipynb")):
        if ".ipynb_checkpoints" in notebook.parts:
            continue
        target = folder / notebook.relative_to(source)
        text = _LINK_INTO_CHECKOUT.sub(r"\1", notebook.read_text(encoding="utf-8"))
        for name in json.loads(text)["metadata"].get("coursekit", {}).get("files", []):
            if not (folder / name).exists():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source / name, folder / name)
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with target.open("x", encoding="utf-8") as file:
                file.write(text)
            written.append(target)
        except FileExistsError:
            kept.append(target)
    return written, kept
