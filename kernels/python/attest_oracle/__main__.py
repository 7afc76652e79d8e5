"""usage: attest_oracle [cpu]. With `cpu` the same operations run there, which is how the tests reach them."""

import os
import sys

sys.path[0] = os.path.dirname(sys.path[0])

from attest_worker import report_absent  # noqa: E402

try:
    from attest_oracle.worker import main
except ImportError as error:
    report_absent(f"{sys.executable} cannot import torch ({error})")
else:
    main(sys.argv[1] if len(sys.argv) > 1 else os.environ["ATTEST_DEVICE"])
