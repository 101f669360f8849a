"""Spares a warm run the taking apart of the interpreter, which is most of a tiny run, if that could change nothing."""

import _thread
import atexit
import gc
import os
import sys

# Importing `typing` or `types` for real would keep a solution's own module of that name from being found.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType


class QuickEnd:
    """It is made in the server. Each copy then sets `watch_for_solution` as its profiler."""

    def __init__(self) -> None:
        self.main_frame: FrameType | None = None
        # An empty module is nothing but the instruction by which every module returns, and that instruction's operand.
        self.return_instruction = compile("", "", "exec").co_code[-2]
        # What is registered first runs last, after the solution's threads and its own handlers.
        atexit.register(self.try_to_end)
        gc.freeze()

    def watch_for_solution(self, frame: "FrameType", event: str, _: object) -> None:
        """A profiler that keeps the frame of the solution's top level, and is gone before its first line."""
        if event == "call" and frame.f_back is None and frame.f_globals.get("__name__") == "__main__":
            self.main_frame = frame
            sys.setprofile(None)

    def has_solution_returned(self) -> bool:
        """Only then is the exit code known, and it is 0. After `sys.exit` or an error, Python alone knows it."""
        frame, self.main_frame = self.main_frame, None
        return frame is not None and frame.f_code.co_code[frame.f_lasti] == self.return_instruction

    def end(self) -> None:
        # The server's own objects are frozen, so these are the solution's. Files and generators have a `__del__` too.
        types = set(map(type, gc.get_objects()))
        gc.unfreeze()
        has_finalizers = "ctypes" in sys.modules or any(hasattr(kind, "__del__") for kind in types)
        # A daemon thread that is still printing can make the shutdown fail.
        has_threads = _thread._count() > 0
        if self.has_solution_returned() and not has_finalizers and not has_threads:
            for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
                if stream is not None:
                    stream.flush()
            os._exit(0)

    def try_to_end(self) -> None:
        try:
            self.end()
        except Exception:  # noqa: BLE001
            # The solution has changed something that this needs, so Python shuts down as usual.
            return
