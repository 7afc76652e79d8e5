"""Lists the files that the user's function is made of, for the lane's digest."""

from __future__ import annotations

import importlib.machinery
import os
import re
import sys

from attest_worker import loaded_code

KERNELS = ("libtorch", "libjax", "libmlx")
IMPORTED_NAME = re.compile(r"""^\s+(?:from|import)\s+(\w+)|import_module\(\s*["'](\w+)""", re.MULTILINE)


def _imported_later(source: str) -> set[str]:
    """The modules, and the folders of packages, that the file imports inside its functions."""
    with open(source, errors="replace") as file:
        names = {indented or called for indented, called in IMPORTED_NAME.findall(file.read())}
    found: set[str] = set()
    for name in names - {"torch"}:
        spec = importlib.machinery.PathFinder.find_spec(name)
        places = (spec.submodule_search_locations or [spec.origin or ""]) if spec else []
        found.update(place for place in places if os.path.dirname(place) != os.path.dirname(os.__file__))
    return found


def function_code(loaded_before: set[str], source: str) -> list[str]:
    """What came with the function's file or module, what that will import, and the library's own kernels."""
    files = {path for path in loaded_code() if path not in loaded_before or os.path.basename(path).startswith(KERNELS)}
    own = getattr(sys.modules.get(source), "__file__", None) or os.path.expanduser(source)
    return sorted(files | _imported_later(own) if os.path.isfile(own) else files)
