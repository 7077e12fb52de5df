"""From LLVM's language to machine code for this processor."""

import ctypes
import sys
from collections.abc import Callable
from functools import cache
from typing import Any

import llvmlite
import llvmlite.binding as llvm

if llvm.llvm_version_info < (20,):
    raise ImportError(
        f"version {llvmlite.__version__} is too old. Get 0.45 or newer with: "
        "pip install --upgrade llvmlite"
    )


@cache
def host() -> tuple[str, str]:
    """The processor's name, and its list of features."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    llvm.add_symbol("yield_core", _address_of_yield())
    try:
        return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # on some systems, LLVM can tell only the name
        return llvm.get_host_cpu_name(), ""


def _address_of_yield() -> int | None:
    """Of the system's function that lets another thread have this core."""
    if sys.platform == "win32":
        function = ctypes.CDLL("kernel32").SwitchToThread
    else:
        function = ctypes.CDLL(None).sched_yield
    return ctypes.cast(function, ctypes.c_void_p).value


@cache
def vector_unit() -> tuple[int, int]:
    """How many floats a vector holds, and how many vector registers there are."""
    features = host()[1].split(",")
    if "+avx512f" in features:
        return 8, 32
    if "+avx" in features:
        return 4, 16
    return 2, 16 if "+sse2" in features else 32


class Library:
    """Compiled functions. Their code lasts as long as this object."""

    def __init__(self, module: dict[str, str]) -> None:
        name, features = host()
        target = llvm.Target.from_triple(llvm.get_process_triple())
        machine = target.create_target_machine(name, features, opt=2, jit=True)
        attributes = 'attributes #0 = { "min-legal-vector-width"="512" }'
        parsed = llvm.parse_assembly("\n".join([*module.values(), attributes]))
        parsed.triple, parsed.data_layout = machine.triple, str(machine.target_data)
        parsed.verify()
        # The loops are vectorized and tiled already, so a few passes that tidy up are enough.
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.run(parsed, llvm.create_pass_builder(machine, llvm.PipelineTuningOptions()))
        self._engine = llvm.create_mcjit_compiler(parsed, machine)
        self._engine.finalize_object()

    def function(self, name: str, parameter_count: int) -> Callable[..., Any]:
        """Each parameter is a whole number or an address. A call lets other threads run."""
        signature = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * parameter_count)
        return signature(self._engine.get_function_address(name))
