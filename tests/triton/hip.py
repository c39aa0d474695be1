"""Just enough of HIP, through ctypes, to run a code object on NumPy arrays."""

import ctypes

import numpy as np

LIBRARY = ctypes.CDLL("libamdhip64.so")


def call(name, *arguments):
    status = getattr(LIBRARY, name)(*arguments)
    assert status == 0, f"{name} gives {status}"


def new(name, *arguments):
    handle = ctypes.c_void_p()
    call(name, ctypes.byref(handle), *arguments)
    return handle


def copy(to, source, size):
    call("hipMemcpy", to, source, ctypes.c_size_t(size), 4)


def launch(image, name, grid, size, lds_bytes, arguments):
    """Arrays go to the GPU and come back. The other arguments are ctypes values."""
    arrays = {n: it for n, it in enumerate(arguments) if isinstance(it, np.ndarray)}
    values = list(arguments)
    for n, array in arrays.items():
        values[n] = new("hipMalloc", ctypes.c_size_t(array.nbytes))
        copy(values[n], ctypes.c_void_p(array.ctypes.data), array.nbytes)
    pointers = (ctypes.c_void_p * len(values))(*map(ctypes.addressof, values))
    function = new("hipModuleGetFunction", new("hipModuleLoadData", image), name.encode())
    grid = (*grid, 1, 1)[:3]
    call("hipModuleLaunchKernel", function, *grid, size, 1, 1, lds_bytes, None, pointers, None)
    for n, array in arrays.items():
        copy(ctypes.c_void_p(array.ctypes.data), values[n], array.nbytes)
        call("hipFree", values[n])
