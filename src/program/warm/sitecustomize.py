"""Turns Python into a fork server. `exec/linux/fork_server.rs` describes the protocol.

Python imports this module while it starts, before it has looked at the solution. The import ends only in a forked
copy, which then goes on as a Python that has just started: it reads the solution, and runs it.
"""

import os
import sys

from pansa_quick_end import QuickEnd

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
    del sys.modules[QuickEnd.__module__]


def import_real_sitecustomize() -> None:
    """Imports the installation's own module of this name, if it has one."""
    this_module = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ModuleNotFoundError as error:
        if error.name != __name__:
            raise
        sys.modules[__name__] = this_module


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
