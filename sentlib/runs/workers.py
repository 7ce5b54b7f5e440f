"""Places where a run can be carried out: processes on this machine, or the workers of a Dask cluster."""

import os
import pickle
import queue
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, Protocol

import joblib
import psutil

from sentlib.errors import InputError, RunError

WORKER_BYTES = 4e9
# Some of each run's memory is never given back, so a worker that is left holding this much is replaced.
# A restart takes ten seconds, so after a short run it may hold half as much again.
SPENT_BYTES, SHORT_SECONDS = 1.8e9, 180
# What the CUDA libraries add to a worker before it has trained anything.
CUDA_BYTES = 1.5e9
WORKERS_PER_GPU = 3
ENVIRONMENT = {
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "MALLOC_ARENA_MAX"], "1"),
    # Reuse freed memory: a step's large arrays would otherwise be mapped and zeroed by the kernel each time.
    "MALLOC_MMAP_THRESHOLD_": str(2**29),
    "MALLOC_TRIM_THRESHOLD_": str(2**31),
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
    "TF_FORCE_GPU_ALLOW_GROWTH": "true",
    "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
}
_ONE_AT_A_TIME = threading.Lock()


class Worker(Protocol):
    """Runs one function at a time, and raises ``InputError`` or ``RunError`` if it fails."""

    def __call__(self, function: Callable[..., Any], *arguments: Any) -> Any: ...

    def stop(self) -> None:
        """Drop whatever is running, and start afresh at the next call."""


def attempt(function: Callable[..., Any], *arguments: Any) -> Any:
    """Return the function's result or its error."""
    try:
        return function(*arguments)
    except (InputError, RunError) as error:
        return error
    except Exception:
        return RunError(traceback.format_exc(limit=-3).strip())


def _result(outcome: Any) -> Any:
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


class LocalWorker:
    """A child process. It ends with its parent, and its crash costs one run only."""

    def __init__(self, **environment: str) -> None:
        self.environment = os.environ | ENVIRONMENT | environment | {"PYTHONPATH": os.pathsep.join(sys.path)}
        self.process: subprocess.Popen[bytes] | None = None
        self.spent_bytes = SPENT_BYTES + CUDA_BYTES * ("CUDA_VISIBLE_DEVICES" in environment)

    def __call__(self, function: Callable[..., Any], *arguments: Any) -> Any:
        if self.process is None:
            self.log = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the process
            command = [sys.executable, "-c", f"from {__name__} import serve; serve()"]
            pipe = subprocess.PIPE
            self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=self.log, env=self.environment)
        process, start = self.process, time.monotonic()
        assert process.stdin and process.stdout
        try:
            pickle.dump((function, *arguments), process.stdin)
            process.stdin.flush()
            outcome = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            self.stop()
            self.log.seek(0)
            last = self.log.read()[-400:].decode(errors="replace")
            raise RunError(
                f"its worker died with status {process.returncode}, perhaps for lack of memory. {last}"
            ) from None
        allowed = self.spent_bytes * (1.5 if time.monotonic() - start < SHORT_SECONDS else 1)
        if psutil.Process(process.pid).memory_info().rss > allowed:
            self.stop()
        return _result(outcome)

    def stop(self) -> None:
        if process := self.process:
            self.process = None
            process.kill()
            process.wait()


def serve() -> None:
    """A local worker's main loop."""
    replies, requests = os.fdopen(os.dup(1), "wb"), queue.Queue[Any]()
    os.dup2(2, 1)

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        pickle.dump(attempt(*requests.get()), replies)
        replies.flush()


_child = cache(LocalWorker)


def _in_child(function: Callable[..., Any], *arguments: Any) -> Any:
    """On a Dask worker, hand the work to a local one, which limits threads and memory and survives a crash."""
    with _ONE_AT_A_TIME:
        return attempt(_child(), function, *arguments)


class DaskWorker:
    """One worker of a cluster. If it leaves, another takes its run."""

    def __init__(self, client: Any, address: str) -> None:
        self.client, self.address = client, address
        self.future: Any = None

    def __call__(self, function: Callable[..., Any], *arguments: Any) -> Any:
        where = {"workers": [self.address], "allow_other_workers": True}
        self.future = self.client.submit(_in_child, function, *arguments, pure=False, **where)
        try:
            outcome = self.future.result()
        except Exception as error:
            raise RunError(f"the cluster lost it: {error!r}") from None
        return _result(outcome)

    def stop(self) -> None:
        if self.future is not None:
            self.future.cancel()


def gpus() -> list[str]:
    """The NVIDIA devices that this process may use."""
    if "CUDA_VISIBLE_DEVICES" in os.environ:
        return [device for device in os.environ["CUDA_VISIBLE_DEVICES"].split(",") if device not in ("", "-1")]
    if not shutil.which("nvidia-smi"):
        return []
    listing = subprocess.run(
        ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"], capture_output=True, text=True
    )
    return listing.stdout.split() if listing.returncode == 0 else []


def local_count() -> int:
    """One worker for each core, as far as memory and GPUs allow."""
    by_memory = int(psutil.virtual_memory().available // WORKER_BYTES)
    return max(1, min(joblib.cpu_count(), by_memory, WORKERS_PER_GPU * len(gpus()) or sys.maxsize))


@contextmanager
def pool(workers: int | str | None, jobs: int) -> Iterator[list[Worker]]:
    """Workers for some jobs. ``workers`` is a number, a Dask scheduler's address, or ``None`` to fit this machine."""
    with ExitStack() as stack:
        hired: list[Worker]
        if isinstance(workers, str):
            from distributed import Client

            try:
                client = stack.enter_context(Client(workers, timeout=15, set_as_default=False))
                client.wait_for_workers(1, timeout=60)
            except (OSError, ValueError) as error:
                raise InputError(
                    f"workers is {workers!r}, but no Dask scheduler with workers answers there: {error}"
                ) from None
            hired = [DaskWorker(client, address) for address in client.nthreads()]
        else:
            count, devices = min(workers or local_count(), jobs), gpus()
            threads = 1 if workers else joblib.cpu_count() // count
            placed = [{"CUDA_VISIBLE_DEVICES": devices[i % len(devices)]} if devices else {} for i in range(count)]
            hired = [LocalWorker(SENTLIB_THREADS=str(threads), **place) for place in placed]
        for worker in hired:
            stack.callback(worker.stop)
        yield hired
