"""Runs the Python program that its first argument names, and samples its stack. records.rs describes what it writes."""

from __future__ import annotations

import atexit
import faulthandler
import os
import resource
import runpy
import signal
import sys
from types import FrameType

INTERVAL_SECONDS = 0.002
MAX_FRAMES = 48
# A shorter list or string is not worth a record.
LARGE = 1000
IS_CPYTHON = sys.implementation.name == "cpython"

file = os.open(".pansa-profile", os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o666)
samples = 0


def write(record: str) -> None:
    os.write(file, record.encode(errors="replace") + b"\n")


def write_stack(frame: FrameType | None) -> None:
    fields = ["stack"]
    while frame is not None and len(fields) <= MAX_FRAMES:
        fields.append(f"{frame.f_code.co_name} {frame.f_lineno} {frame.f_code.co_filename}")
        frame = frame.f_back
    write("\t".join(fields))


def write_large_values(frame: FrameType) -> None:
    for name, value in {**frame.f_globals, **frame.f_locals}.items():
        if type(value) in (list, tuple, str) and len(value) >= LARGE:
            write(f"large {type(value).__name__} {name}")


def take_sample(_signal: int, frame: FrameType | None) -> None:
    global samples
    samples += 1
    if not IS_CPYTHON:
        write_stack(frame)
    write(f"memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024:x}")
    if frame is not None and samples % 16 == 0:
        write_large_values(frame)


def main() -> None:
    write("root " + os.path.dirname(os.path.dirname(__file__)))
    del sys.argv[0]
    sys.path[0] = os.path.dirname(sys.argv[0])
    signal.signal(signal.SIGPROF, take_sample)
    if IS_CPYTHON:
        # A handler in Python runs only at the next call or jump, and so would blame a later line. This one runs at once.
        faulthandler.register(signal.SIGPROF, file, all_threads=False, chain=True)
    # Python drops its handlers as it ends, and the next signal would then kill it.
    atexit.register(signal.setitimer, signal.ITIMER_PROF, 0)
    signal.setitimer(signal.ITIMER_PROF, INTERVAL_SECONDS, INTERVAL_SECONDS)
    runpy.run_path(sys.argv[0], run_name="__main__")


main()
