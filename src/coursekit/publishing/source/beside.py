"""The files beside a page. One belongs to the page only if a cell names it.

So a draft or an answer sheet in the same folder reaches no kernel, notebook folder or site.
"""

import os
import posixpath
import re
from pathlib import Path

from .cells import Cell
from .links import local_links

_QUOTED = re.compile(r"""(["'])(.+?)\1""")
_MODULE = re.compile(r"^\s*(?:import|from) +(\w+)", re.MULTILINE)
_COMMAND = re.compile(r"^\s*[!%].*", re.MULTILINE)
_FILE_NAME = re.compile(r"[\w./*-]+\.[A-Za-z]\w*")
# Pages and notebooks hold solutions, and are published in other ways.
_NEVER = {".md", ".ipynb", ".pyc"}


def attach_files(cell: Cell, root: Path) -> None:
    """Note what a cell links to or shows, or what its code calls by name, folder or pattern."""
    if cell.is_code:
        # A field of an f-string may stand for anything.
        strings = [re.sub(r"\{.*?\}", "*", text) for _, text in _QUOTED.findall(cell.source)]
        names = {*strings, *_FILE_NAME.findall(" ".join(strings + _COMMAND.findall(cell.source)))}
        names |= {f"{module}.py" for module in _MODULE.findall(cell.source)}
        folder = posixpath.dirname(cell.file)
        paths = [path for name in names for path in _matches(name, folder, root)]
    else:
        links = list(local_links(cell, root))
        paths = [target.path for _, target in links]
        cell.pictures = [target.path for link, target in links if link.kind == "picture"]
    # Only the page's own top folder is mirrored in the notebook trees.
    top = cell.file[: cell.file.find("/") + 1]
    cell.files = sorted(
        {
            path
            for path in paths
            if path.startswith(top)
            and posixpath.splitext(path)[1] not in _NEVER
            and "/." not in f"/{path}"
            and os.path.isfile(root / path)
        }
    )


def _matches(name: str, folder: str, root: Path) -> list[str]:
    path = posixpath.normpath(posixpath.join(folder, name))
    if path.startswith(("/", "..")) or not re.search("[A-Za-z]", name):
        return []
    if "*" in name:
        is_pattern = re.fullmatch(r"[\w./*-]+", name) and re.search(r"\.\w+$|\w/", name)
        found = root.glob(re.sub(r"\*+(?!\*/)", "*", path)) if is_pattern else iter([])
    elif os.path.isdir(f"{root}/{path}"):
        found = (root / path).rglob("*")
    else:
        return [path] if os.path.exists(f"{root}/{path}") else []
    return [match.relative_to(root).as_posix() for match in found]
