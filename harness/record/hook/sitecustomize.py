"""`attest record` puts this folder first on PYTHONPATH, so every interpreter under it starts here."""

import importlib.machinery
import importlib.util
import os
import sys

from attest_recording.hooks import install

install()

# The environment may have a file of this name too.
_others = [folder for folder in sys.path if os.path.abspath(folder) != os.path.dirname(os.path.abspath(__file__))]
_spec = importlib.machinery.PathFinder.find_spec("sitecustomize", _others)
if _spec and _spec.loader:
    sys.modules["sitecustomize"] = importlib.util.module_from_spec(_spec)
    _spec.loader.exec_module(sys.modules["sitecustomize"])
