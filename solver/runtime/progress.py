"""Running long compiled work so that progress bars move and Ctrl-C is heard.

The work runs on a helper thread without the GIL. It shares a two-cell array, the pulse, with
the calling thread: the work writes how far it has come, and the caller writes a request to stop.
"""

import contextlib
import functools
import itertools
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, wait
from contextvars import ContextVar
from typing import TypeVar

import numpy as np

from oddsmith.solver.runtime.arrays import Ints
from oddsmith.solver.runtime.threads import share_out, thread_count

DONE, STOP = range(2)
POLL_SECONDS, _AT_ONCE = 0.1, 4
COMPILING = "Compiling, this once"

Listener = Callable[[str, int, int | None], None]
"""Called with the name of a stage, the work done, and the work in all if that is known."""

Item = TypeVar("Item")
Result = TypeVar("Result")
_listening: ContextVar[tuple[Listener, list[str]] | None] = ContextVar("listening", default=None)
"""The listener, and the labels of the parts that are under way."""


@contextlib.contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send the progress of any work that is done meanwhile to a listener."""
    token = _listening.set((listener, []))
    try:
        yield
    finally:
        _listening.reset(token)


@contextlib.contextmanager
def labelled(words: str) -> Iterator[None]:
    """Add some words to the name of each stage, if there are any.

    It sets no context variable, so a generator may hold it and be closed late or elsewhere.
    """
    _, labels = _listening.get() or (None, [])
    labels.append(label := words and f" ({words})")
    try:
        yield
    finally:
        labels.remove(label)


def part(number: int, parts: int) -> contextlib.AbstractContextManager[None]:
    """Say with each stage which of several jobs it belongs to, counted from 0."""
    return labelled(f"{number + 1} of {parts}" if parts > 1 else "")


def in_parts(items: Sequence[Item]) -> Iterator[Item]:
    """Yield some items. Each is a `part` of the progress for as long as the caller works on it."""
    for number, item in enumerate(items):
        with part(number, len(items)):
            yield item


def report(stage: str, done: int = 0, total: int | None = None) -> None:
    """Tell any listener how much of a stage is done."""
    if audience := _listening.get():
        listener, labels = audience
        listener(stage + "".join(reversed(labels)), done, total)


def watch(stage: str, total: int | None, work: Callable[[Ints], Result]) -> Result:
    """Run `work(pulse)`, reporting its progress and asking it to stop on an interrupt."""
    pulse = np.zeros(2, np.int64)
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(work(pulse))
        except BaseException as error:
            outcome.set_exception(error)

    # A daemon, because the compiler cannot be asked to stop and must not hold up an exit.
    threading.Thread(target=run, daemon=True).start()
    try:
        report(stage, 0, total)
        while not wait([outcome], POLL_SECONDS).done:
            report(stage, int(pulse[DONE]), total)
    finally:
        pulse[STOP] = 1
    return outcome.result()


def side_by_side(jobs: Sequence[Callable[[], None]], threads: int) -> None:
    """Run jobs that report progress. Only this thread's is shown, and if it fails all stop."""
    abandoned = threading.Event()

    def stop_if_abandoned(*_: object) -> None:
        if abandoned.is_set():
            raise CancelledError

    def do(worker: int, job: Callable[[], None]) -> None:
        if worker:
            with listening(stop_if_abandoned):
                return job()
        try:
            job()
        except BaseException:
            abandoned.set()
            raise

    try:
        share_out(jobs, do, threads)
    finally:
        abandoned.set()


def each_at_once(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Yield the results in order, worked out a few at a time on all threads."""
    waiting, found = iter(items), dict[int, Result]()

    def do(number: int, item: Item) -> None:
        found[number] = work(item)

    while some := [*itertools.islice(waiting, _AT_ONCE * thread_count())]:
        side_by_side([functools.partial(do, *job) for job in enumerate(some)], thread_count())
        yield from map(found.pop, range(len(some)))
