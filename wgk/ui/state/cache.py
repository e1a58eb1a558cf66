"""The cache behind every memoised result in the app."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any


class Cache:
    """A thread-safe cache that evicts its least recently used entry.

    Parameters
    ----------
    max_size : int
        The number of entries to keep.

    Examples
    --------
    >>> cache = Cache(max_size=2)
    >>> cache.get_or_compute("total", lambda: 1 + 2, dependency=(1, 2))
    3
    >>> cache.get_or_compute("total", lambda: 0, dependency=(1, 2))
    3
    >>> cache.get_or_compute("total", lambda: 1 + 3, dependency=(1, 3))
    4
    """

    def __init__(self, max_size: int) -> None:
        self.max_size = max_size
        self._entries: OrderedDict[Hashable, tuple[object, Any]] = OrderedDict()
        self._lock = threading.Lock()

    def get_or_compute[T](
        self, key: Hashable, compute: Callable[[], T], dependency: object = None
    ) -> T:
        """Return the value stored under `key` for an equal `dependency`, or compute and store it.

        `compute` runs without the lock, so it may be slow and may use this cache. Two threads that
        miss the same key at the same time both compute it. Nothing is stored if `compute` raises.
        """
        with self._lock:
            if key in self._entries:
                stored_dependency, stored_value = self._entries[key]
                if stored_dependency is dependency or stored_dependency == dependency:
                    self._entries.move_to_end(key)
                    return stored_value
        value = compute()
        with self._lock:
            self._entries[key] = (dependency, value)
            self._entries.move_to_end(key)
            while len(self._entries) > self.max_size:
                self._entries.popitem(last=False)
        return value
