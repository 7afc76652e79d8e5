"""Makes fresh workers from a process that has imported the arrays' library, and nothing of the user's."""

from __future__ import annotations

import fcntl
import os
import signal
import socket
import sys
import warnings

from attest_worker import CHANNEL_DESCRIPTOR

LIFELINE_DESCRIPTOR = 5


def _fork_worker(received: list[int], keeper: str) -> None:
    """Returns in the worker. This process becomes its keeper."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    # Copies above the targets, so that no assignment overwrites the source of a later one.
    copies = [fcntl.fcntl(descriptor, fcntl.F_DUPFD, LIFELINE_DESCRIPTOR + 1) for descriptor in received]
    for descriptor in received:
        os.close(descriptor)
    for target, copy in enumerate(copies):
        os.dup2(copy, target)
        os.close(copy)
    if worker := os.fork():
        os.execv(keeper, ["attest", "--keep-child", str(worker)])
    os.close(LIFELINE_DESCRIPTOR)
    os.setpgid(0, 0)
    # As in a new process; otherwise a kernel that is flaky by chance would repeat itself.
    if "torch" in sys.modules:
        sys.modules["torch"].default_generator.seed()
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed()


def serve_forks() -> None:
    """If the harness asks for forks, returns once in each new worker, and otherwise at once."""
    keeper = os.environ.pop("ATTEST_FORK_SERVER", None)
    if keeper is None:
        return
    if not os.access(keeper, os.X_OK) or ("torch" in sys.modules and sys.modules["torch"].cuda.is_initialized()):
        sys.exit(1)
    sys.stdout.flush()
    sys.stderr.flush()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    channel = socket.socket(fileno=CHANNEL_DESCRIPTOR)
    channel.sendall(b"ready to fork\n")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # About the idle threads of NumPy's BLAS.
        while received := socket.recv_fds(channel, 1, LIFELINE_DESCRIPTOR + 1)[1]:
            if os.fork() == 0:
                channel.detach()
                return _fork_worker(received, keeper)
            for descriptor in received:
                os.close(descriptor)
    os._exit(0)
