"""Running jobs on an existing Dask cluster. Nothing is shared but the jobs and their outcomes."""

import contextlib
import time
from collections.abc import Callable, Generator, Mapping
from textwrap import shorten
from typing import Any

from oddsmith.analysis.assessment.jobs.workers import PROBLEM, Job, Outcome
from oddsmith.solver.runtime.errors import OddsmithError, quote
from oddsmith.solver.runtime.progress import POLL_SECONDS

_SECONDS_TO_CONNECT, _SECONDS_WITHOUT_WORKERS = 10, 60
_AGAIN = "then run the command again, which keeps what is finished"


def run_on_cluster(
    work: Callable[[Job], Outcome], jobs: Mapping[int, Job], address: str
) -> Generator[tuple[int, Outcome] | None, None, None]:
    """Do what `run_locally` does, on a cluster.

    The scheduler hands a lost worker's jobs to another.
    """
    try:
        import distributed
    except ImportError:
        raise OddsmithError(
            '--scheduler needs Dask: run pip install ".[dask]" in your clone of Oddsmith'
        ) from None
    try:
        client = distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError):
        raise OddsmithError(
            f"no Dask scheduler answers at {quote(address)}: give one's address, as tcp://HOST:PORT"
        ) from None
    try:
        yield from _collect(
            client, {n: client.submit(work, job, pure=False) for n, job in jobs.items()}
        )
    finally:
        with contextlib.suppress(OSError):
            client.close(timeout=_SECONDS_TO_CONNECT)


def _collect(
    client: Any, futures: dict[int, Any]
) -> Generator[tuple[int, Outcome] | None, None, None]:
    last_staffed = time.monotonic()
    while futures:
        yield None
        for number in [
            number for number, future in futures.items() if future.status in ("finished", "error")
        ]:
            if (outcome := _outcome(futures[number])) is not None:
                del futures[number]
                yield number, outcome
        time.sleep(POLL_SECONDS)
        try:
            staffed = client.status == "running" and bool(client.nthreads())
        except OSError:
            staffed = False
        if client.status != "running" or any(future.cancelled() for future in futures.values()):
            raise OddsmithError(
                f"the scheduler was lost: start it, with Oddsmith installed, {_AGAIN}"
            )
        last_staffed = time.monotonic() if staffed else last_staffed
        if time.monotonic() - last_staffed > _SECONDS_WITHOUT_WORKERS:
            raise OddsmithError(f"the cluster has no workers: start some, {_AGAIN}")


def _outcome(future: Any) -> Outcome | None:
    """None if the result went with its worker, and is being made again."""
    try:
        return future.result(timeout=_SECONDS_TO_CONNECT)
    except TimeoutError:
        return None
    # A job that kills every worker it is given to, or a machine that cannot import Oddsmith.
    except Exception as error:
        cause = shorten(f"{type(error).__name__}: {error}", 200)
        fix = "check that the scheduler and every worker have Oddsmith installed"
        return {PROBLEM: f"it failed on the cluster ({cause}): {fix}"}
