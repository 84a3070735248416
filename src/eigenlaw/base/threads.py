"""Using the cores that BLAS was given, and no more."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from itertools import chain, islice
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from eigenlaw.base.device import uses_torch

T = TypeVar("T")


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


def thread_count() -> int:
    """The number of threads that BLAS may use, which `OMP_NUM_THREADS` sets."""
    return min((pool["num_threads"] for pool in _blas().info()), default=1)


def one_blas_thread() -> Any:
    """A context manager inside which BLAS uses one thread.

    BLAS threads spin for a while after a call, and slow any other pool of threads that runs meanwhile.
    """
    return _blas().limit(limits=1)


def side_by_side(function: Callable[[Any], T], items: Iterable[Any]) -> Iterator[T]:
    """Yields `function(item)` for each item in order, and works on as many items at once as BLAS has threads.

    Each item gets one thread, so the work outside BLAS runs in parallel too. The work on the first items overlaps the
    making of later ones.
    """
    first = list(islice(items := iter(items), 2))
    workers = thread_count() if len(first) > 1 else 1
    first += islice(items, max(0, workers - 2))
    items = chain(first, items)
    if uses_torch() or not 1 < workers <= len(first):  # other threads would not see the device
        yield from map(function, items)
        return
    # OpenBLAS has one limit for the process, but MKL has one for each thread, so each worker sets its own as well.
    with one_blas_thread():
        yield from ahead(function, items, workers, one_blas_thread)


def ahead(
    function: Callable[[Any], T], items: Iterable[Any], workers: int, prepare: Callable[[], object] | None = None
) -> Iterator[T]:
    """Yields `function(item)` for each item in order, while `workers` threads work on the next few items.

    Each thread first calls `prepare`. With one worker, no thread is started.
    """
    if workers == 1:
        yield from map(function, items)
        return
    pending: deque[Future[T]] = deque()
    with ThreadPoolExecutor(workers, initializer=prepare) as pool:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > workers + 1:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
