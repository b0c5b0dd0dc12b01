"""Where the course lives on the web, and the links that follow from that."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from .errors import CourseError


@dataclass(frozen=True)
class Address:
    """`repository` is `owner/name` on GitHub. It and `site` are empty when unknown."""

    repository: str
    branch: str
    site: str
    binder: str
    binder_interface: str
    colab: str

    @classmethod
    def from_settings(cls, setting: Callable[[str], Any], file: str) -> "Address":
        repository, site = "", setting("html.baseurl") or ""
        if url := setting("repository.url"):
            found = re.fullmatch(r"https://github\.com/([\w-]+)/([\w.-]+?)(?:\.git)?/?", url)
            if not found:
                raise CourseError(
                    f"{file}: repository.url is {url!r}; "
                    "it must be empty or https://github.com/OWNER/NAME"
                )
            repository = f"{found[1]}/{found[2]}"
            host = f"{found[1].lower()}.github.io"
            site = site or f"https://{host}/{'' if found[2].lower() == host else found[2]}"
        return cls(
            repository,
            str(setting("repository.branch") or "main"),
            site and site.rstrip("/") + "/",
            (setting("launch_buttons.binderhub_url") or "https://mybinder.org").rstrip("/"),
            "tree" if setting("launch_buttons.notebook_interface") == "classic" else "lab/tree",
            (setting("launch_buttons.colab_url") or "https://colab.research.google.com").rstrip(
                "/"
            ),
        )

    def binder_url(self, notebook: str) -> str:
        return (
            f"{self.binder}/v2/gh/{self.repository}/{quote(self.branch, safe='')}"
            f"?urlpath={self.binder_interface}/{quote(notebook)}"
        )

    def colab_url(self, notebook: str) -> str:
        branch = quote(self.branch, safe="")
        return f"{self.colab}/github/{self.repository}/blob/{branch}/{quote(notebook)}"

    @property
    def requirement(self) -> str:
        """What to give pip. The name `coursekit` on PyPI belongs to an unrelated package."""
        return f"git+https://github.com/{self.repository}@{self.branch}"
