"""Process-wide settings of the server: threads and upload buffering, and its background tasks."""

import asyncio
import gc
import importlib
import sys
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import cache
from typing import Any

from starlette.formparsers import MultiPartParser
from threadpoolctl import ThreadpoolController

from wgk.core.limits import MAX_FILE_BYTES
from wgk.ui.server.announcement import start_announcement
from wgk.ui.server.sessions import release_expired_sessions

_LAZY_MODULES = ("sklearn.cluster", "sklearn.datasets", "scipy.cluster", "scipy.stats", "pandas")
# Seconds for which a busy rerun can keep the GIL from a drag. With less, the threads of a class of
# thirty spend their time switching, and Windows, which counts whole milliseconds, rounds it to 0.
SWITCH_INTERVAL = 0.001
_WORKER_COUNT = 32  # Slow requests from a class of thirty still leave a thread for a drag.


@cache
def _get_threadpool_controller() -> Any:
    # The controller finds only loaded libraries, and no drag should wait for an import.
    for module_name in _LAZY_MODULES:
        importlib.import_module(module_name)
    return ThreadpoolController()


def limit_native_threads() -> None:
    """Limit BLAS and OpenMP to one thread. OpenMP's limit is per thread, so call it in each."""
    _get_threadpool_controller().limit(limits=1)


def configure_process() -> None:
    """Apply the settings that the server needs. The event loop must be running."""
    limit_native_threads()
    executor = ThreadPoolExecutor(_WORKER_COUNT, initializer=limit_native_threads)
    asyncio.get_running_loop().set_default_executor(executor)
    sys.setswitchinterval(SWITCH_INTERVAL)
    MultiPartParser.spool_max_size = 2 * MAX_FILE_BYTES  # Keeps every upload off the disk.
    gc.freeze()  # Later collections skip the objects of the imported libraries.


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    """Configure the process, and release expired sessions for as long as `app` is served."""
    configure_process()
    start_announcement()
    expiry_task = asyncio.create_task(release_expired_sessions())
    yield
    expiry_task.cancel()
