import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait

from wgk.ui.state import priority


def acquire_and_release(lease):
    with lease.acquire():
        pass


def test_lease_blocks_until_released():
    lease = priority.Lease(duration=60)
    with ThreadPoolExecutor() as executor:
        with lease.acquire():
            waiters = [executor.submit(acquire_and_release, lease) for _ in range(3)]
            assert not wait(waiters, timeout=0.05).done
        assert not wait(waiters, timeout=10).not_done


def test_urgent_thread_overtakes_earlier_waiters():
    lease = priority.Lease(duration=60)
    order = []

    def record_turn(name):
        with lease.acquire(is_urgent=name == "urgent"):
            order.append(name)

    with ThreadPoolExecutor() as executor, lease.acquire():
        for waiter_count, name in enumerate(["first", "second", "urgent"], 1):
            executor.submit(record_turn, name)
            while len(lease._tickets) < waiter_count:
                time.sleep(0.001)
    assert order == ["urgent", "first", "second"]


def test_expired_lease_does_not_block():
    lease = priority.Lease(duration=0.01)
    with ThreadPoolExecutor() as executor, lease.acquire():
        assert wait([executor.submit(acquire_and_release, lease)], timeout=10).done


def test_lease_does_not_expire_during_prioritized_task():
    lease = priority.Lease(duration=0.5)

    async def block_loop():
        time.sleep(0.6)

    async def run_loop():
        task = asyncio.create_task(block_loop())
        priority.prioritize_task(task)
        await task

    with ThreadPoolExecutor() as executor, lease.acquire():
        asyncio.run(run_loop())
        assert not wait([executor.submit(acquire_and_release, lease)], timeout=0.05).done


def run_beside_prioritized_task(timeout):
    """Return whether a yielding thread continues within `timeout` while a task is pending."""
    has_continued = threading.Event()

    def run_thread():
        priority.yield_to_inline_requests()
        has_continued.set()

    async def run_task():
        threading.Thread(target=run_thread, daemon=True).start()
        return has_continued.wait(timeout)

    async def run_loop():
        task = asyncio.create_task(run_task())
        priority.prioritize_task(task)
        return await task

    has_continued_early = asyncio.run(run_loop())
    assert has_continued.wait(10)
    return has_continued_early


def test_thread_yields_until_prioritized_task_is_done(monkeypatch):
    monkeypatch.setattr(priority, "_YIELD_TIMEOUT", 60)
    assert not run_beside_prioritized_task(timeout=0.05)


def test_prioritized_task_cannot_starve_thread():
    assert run_beside_prioritized_task(timeout=10)
