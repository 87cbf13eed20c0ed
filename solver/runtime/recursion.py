"""Room for work that recurses as deeply as a user's code is nested."""

import contextlib
import sys
import threading
from collections.abc import Iterator

_DEPTH = 10_000
_one_at_a_time = threading.RLock()


@contextlib.contextmanager
def deep_recursion() -> Iterator[None]:
    """Raise the limit on recursion for a while. A chain of `elif` is as deep as it is long."""
    with _one_at_a_time:
        usual = sys.getrecursionlimit()
        sys.setrecursionlimit(max(usual, _DEPTH))
        try:
            yield
        finally:
            sys.setrecursionlimit(usual)
