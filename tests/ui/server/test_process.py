import asyncio
import gc
import sys

import pytest
from starlette.formparsers import MultiPartParser
from threadpoolctl import threadpool_info, threadpool_limits

from wgk.core.limits import MAX_FILE_BYTES
from wgk.ui.server.process import configure_process, limit_native_threads

pytestmark = pytest.mark.slow  # The first call imports scikit-learn and pandas.


def get_openmp_thread_counts():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "openmp"}


def test_limit_native_threads_overrides_openmp_limit():
    with threadpool_limits():
        limit_native_threads()
        threadpool_limits(2, "openmp")
        assert get_openmp_thread_counts() == {2}
        limit_native_threads()
        assert get_openmp_thread_counts() == {1}


def test_configure_process_applies_server_settings(monkeypatch, request):
    original_interval = sys.getswitchinterval()
    request.addfinalizer(lambda: sys.setswitchinterval(original_interval))
    request.addfinalizer(gc.unfreeze)
    monkeypatch.setattr(MultiPartParser, "spool_max_size", 1)

    async def get_worker_thread_counts():
        configure_process()
        return await asyncio.to_thread(get_openmp_thread_counts)

    with threadpool_limits():
        assert asyncio.run(get_worker_thread_counts()) == {1}
    # Shorter than Python's default, but Windows truncates it to whole milliseconds.
    assert 0.001 <= round(sys.getswitchinterval(), 6) < original_interval
    assert MultiPartParser.spool_max_size > MAX_FILE_BYTES
