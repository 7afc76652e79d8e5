"""The worker of python:FILE_OR_MODULE:FUNCTION lanes."""

import os
import sys

# Run as a folder, this package's own modules would be found under their bare names and could hide the user's.
sys.path[0] = os.path.dirname(sys.path[0])

from attest_function.worker import main  # noqa: E402

main(sys.argv[1])
