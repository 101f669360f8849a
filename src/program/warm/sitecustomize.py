"""Turns Python into a fork server. `exec/linux/fork_server.rs` describes the protocol.

Python imports this module while it starts, before it has looked at the solution. The import ends only in a forked
copy, which then goes on exactly as a Python that has just started: it reads the solution, runs it, and shuts down.
"""

import os
import sys

# Importing `typing` or `types` for real would keep a solution's own module of that name from being found.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

CONTROL_SOCKET = 3
MAX_REQUEST_BYTES = 1 << 18
STREAMS = 3


def remove_own_folder() -> None:
    """Undoes what pansa has added to PYTHONPATH to get this module imported."""
    folder, _, users_folders = os.environ["PYTHONPATH"].partition(os.pathsep)
    if users_folders:
        os.environ["PYTHONPATH"] = users_folders
    else:
        del os.environ["PYTHONPATH"]
    sys.path.remove(folder)
    sys.path_importer_cache.pop(folder, None)


def import_real_sitecustomize() -> None:
    """Imports the installation's own module of this name, if it has one."""
    this_module = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ModuleNotFoundError as error:
        if error.name != __name__:
            raise
        sys.modules[__name__] = this_module


class QuickEnd:
    """Spares a run the taking apart of the interpreter, which is most of a tiny run, if that could change nothing."""

    def __init__(self) -> None:
        import atexit
        import gc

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
        import gc

        # The server's own objects are frozen, so these are the solution's. Files and generators have a `__del__` too.
        types = set(map(type, gc.get_objects()))
        gc.unfreeze()
        has_finalizers = "ctypes" in sys.modules or any(hasattr(kind, "__del__") for kind in types)
        if self.has_solution_returned() and not has_finalizers:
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


def serve() -> None:
    """Returns only in a copy that is ready to be a run."""
    # The module `socket` would bring several others with it.
    import _socket

    control = _socket.socket(fileno=CONTROL_SOCKET)
    descriptor_space = _socket.CMSG_SPACE(STREAMS * 4)
    quick_end = QuickEnd() if sys.implementation.name == "cpython" else None
    control.send(b"%d" % os.getpid())
    while True:
        request, attachments, flags, _ = control.recvmsg(MAX_REQUEST_BYTES, descriptor_space)
        if not request or flags & (_socket.MSG_TRUNC | _socket.MSG_CTRUNC):
            os._exit(0)
        streams = memoryview(attachments[0][2]).cast("i").tolist()
        child = os.fork()
        if child == 0:
            break
        for stream in streams:
            os.close(stream)
        os.waitpid(child, 0)

    # The first child ends at once, and so leaves the second to pansa.
    if os.fork() != 0:
        os._exit(0)
    control.send(b"%d" % os.getpid())
    control.close()
    os.setpgid(0, 0)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    arguments = [os.fsdecode(argument) for argument in request.split(b"\0")[1:-1]]
    sys.argv.extend(arguments)
    getattr(sys, "orig_argv", []).extend(arguments)
    if quick_end is not None:
        sys.setprofile(quick_end.watch_for_solution)


try:
    remove_own_folder()
    import_real_sitecustomize()
    serve()
except BaseException:  # noqa: BLE001
    # Python would print the error and go on, and so run the solution inside the server.
    os._exit(1)
