"""Scheduling that keeps the server's threads from contending for the GIL.

The event loop releases the GIL many times per request. Each time, a busy thread takes it for a
switch interval, so ten queued requests would wait for dozens of intervals. Busy threads therefore
call `yield_to_inline_requests` regularly, and sleep until that queue is empty. They also
take turns under one `Lease`, as two busy threads wake each other at almost every NumPy call.
"""

import asyncio
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

# Seconds after which a thread continues anyway, so that constant drags cannot starve it.
_YIELD_TIMEOUT = 0.01

_inline_tasks: set[asyncio.Task[None]] = set()
_is_queue_empty = threading.Event()
_is_queue_empty.set()


class _BackgroundClock:
    """Counts the seconds in which no prioritised task is pending, and other threads may run."""

    def __init__(self) -> None:
        self._paused_seconds = 0.0
        self._pause_start_time = 0.0

    def pause(self) -> None:
        self._pause_start_time = time.monotonic()

    def resume(self) -> None:
        self._paused_seconds += time.monotonic() - self._pause_start_time

    def get_time(self) -> float:
        """Return the count. A pause is deducted only when it ends, so the count never stalls."""
        return time.monotonic() - self._paused_seconds


_clock = _BackgroundClock()


def prioritize_task(task: asyncio.Task[None]) -> None:
    """Make other threads yield until `task` is done. Call it on the event loop."""
    if not _inline_tasks:
        _clock.pause()
    _inline_tasks.add(task)
    _is_queue_empty.clear()
    task.add_done_callback(_remove_task)


def _remove_task(task: asyncio.Task[None]) -> None:
    _inline_tasks.remove(task)
    if not _inline_tasks:
        _clock.resume()
        _is_queue_empty.set()


def yield_to_inline_requests() -> None:
    """Block briefly while a prioritised task is pending. Never call it on the event loop."""
    if _inline_tasks:
        _is_queue_empty.wait(_YIELD_TIMEOUT)


class Lease:
    """A lock that expires, so that short tasks run one at a time and a long one blocks nobody.

    Parameters
    ----------
    duration : float, default=0.15
        Seconds after which the next thread may acquire the lease, even if it is still held. Time
        that goes to prioritised tasks is not counted, or a loaded server would expire every lease.

    Examples
    --------
    >>> lease = Lease(duration=0.01)
    >>> with lease.acquire(), lease.acquire():
    ...     print("The first holder's lease has expired.")
    The first holder's lease has expired.
    """

    def __init__(self, duration: float = 0.15) -> None:
        self._duration = duration
        self._expiry_time = 0.0
        self._condition = threading.Condition()
        self._arrival_indices = count()
        self._tickets: set[tuple[bool, int]] = set()  # Of the waiting threads. The least is next.

    @contextmanager
    def acquire(self, is_urgent: bool = False) -> Iterator[None]:
        """Wait until the lease is released or expires, and hold it for the enclosed block.

        Urgent threads go first, and otherwise the order is that of arrival.
        """
        ticket = (not is_urgent, next(self._arrival_indices))
        with self._condition:
            self._tickets.add(ticket)
            while (timeout := self._expiry_time - _clock.get_time()) > 0 or ticket > min(
                self._tickets
            ):
                self._condition.wait(timeout if ticket == min(self._tickets) else None)
            self._tickets.remove(ticket)
            expiry_time = self._expiry_time = _clock.get_time() + self._duration
            self._condition.notify_all()  # The next thread starts to time the expiry.
        try:
            yield
        finally:
            with self._condition:
                if self._expiry_time == expiry_time:  # No other thread has acquired it since.
                    self._expiry_time = 0.0
                    self._condition.notify_all()


BUSY_THREAD_LEASE = Lease()  # For reruns, and for the requests that no drag is waiting for.
