"""What can be known of a GPU without opening a context on it, which would take its memory."""

import ctypes
import re
import sys


def cuda_devices() -> int:
    """Asked of the driver, so that a machine with no GPU need not import torch for a rerun with nothing to do."""
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return 0
    count = ctypes.c_int()
    failed = driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count))
    return 0 if failed else count.value


def is_full(error: object) -> bool:
    """Whether torch's or CTranslate2's error says that a device has no room, or belongs to another process."""
    signs = "out of memory|ALLOC_FAILED|allocate memory|busy or unavailable"
    return isinstance(error, MemoryError) or re.search(signs, str(error), re.IGNORECASE) is not None
