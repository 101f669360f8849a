"""Turns Python into a fork server. `exec/linux/fork_server.rs` describes the protocol.

Python imports this module while it starts, before it has looked at the solution. The import ends only in a forked
copy, which then goes on exactly as a Python that has just started: it reads the solution, runs it, and shuts down.
"""

import os
import sys

CONTROL_SOCKET = 3
MAX_REQUEST_BYTES = 1 << 18
STREAMS = 3
# In these versions, `has_reached_its_end` is known to be right.
CAN_END_QUICKLY = sys.implementation.name == "cpython" and (3, 8) <= sys.version_info[:2] <= (3, 14)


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


def has_reached_its_end() -> bool:
    """Whether the solution has run to its last line, so that its exit code is 0."""
    # Python removes `__file__` after that line or an uncaught error, but not on the way out through `sys.exit`.
    names = vars(sys.modules["__main__"])
    return "__name__" in names and "__file__" not in names and not hasattr(sys, "last_value")


def end_quickly() -> None:
    """Spares a run the taking apart of the interpreter, which is most of a tiny run, if that could print nothing."""
    import gc

    # The server's own objects are frozen, so these are the solution's. Files and generators have a `__del__` too.
    types = set(map(type, gc.get_objects()))
    gc.unfreeze()
    if not has_reached_its_end() or "ctypes" in sys.modules or any(hasattr(kind, "__del__") for kind in types):
        return
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        if stream is not None:
            stream.flush()
    os._exit(0)


def prepare_quick_ends() -> None:
    import atexit
    import gc

    def try_to_end_quickly() -> None:
        try:
            end_quickly()
        except Exception:
            # The solution has changed something that this needs, so Python shuts down as usual.
            return

    # What is registered first runs last, after the solution's threads and its own handlers.
    atexit.register(try_to_end_quickly)
    gc.freeze()


def serve() -> None:
    """Returns only in a copy that is ready to be a run."""
    # The module `socket` would bring several others with it.
    import _socket

    control = _socket.socket(fileno=CONTROL_SOCKET)
    descriptor_space = _socket.CMSG_SPACE(STREAMS * 4)
    if CAN_END_QUICKLY:
        prepare_quick_ends()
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


try:
    remove_own_folder()
    import_real_sitecustomize()
    serve()
except BaseException:
    # Python would print the error and go on, and so run the solution inside the server.
    os._exit(1)
