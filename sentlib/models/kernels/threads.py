"""Share a layer's independent parts among threads. The parts are fixed, so results do not depend on the count."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

MOST = 2


def count() -> int:
    """Two if the scheduler has given this worker a spare core, else one."""
    return min(MOST, int(os.environ.get("SENTLIB_THREADS", "1")))


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MOST)


def side_by_side(function: Callable[[Any], Any], parts: Iterable[Any]) -> list[Any]:
    """Map over the parts, on two threads if there is a spare core."""
    return list(_pool().map(function, parts) if count() > 1 else map(function, parts))
