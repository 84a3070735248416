"""`python -I -S warm_client.py KIND ORDER`: has the server of that kind run a job (see `warm`), or else runs it.

Every job waits for this script's imports, so it has few.
"""

import _socket  # `socket` takes as long to load as Python itself
import marshal
import os
import struct
import sys


def served(kind: str, order: str) -> int | None:
    """The job's exit status, or None if it has not started. A server's libraries were loaded for one thread."""
    address = os.environ.get(f"EIGENLAW_SERVER_{kind}")
    if not address or os.environ.get("OMP_NUM_THREADS") != "1":
        return None
    server = _socket.socket(_socket.AF_UNIX)
    try:
        server.connect("\0" + address)
        server.sendmsg([b"\0"], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, struct.pack("2i", 1, 2))])  # our output
        server.sendall(marshal.dumps((order, dict(os.environ))))
        if not server.recv(1):
            return None
    except OSError:
        return None
    if status := server.recv(1):
        return status[0]
    print("the job was killed, perhaps for lack of memory", file=sys.stderr)
    return 137


if __name__ == "__main__":
    if (status := served(*sys.argv[1:])) is None:
        os.execv(sys.executable, [sys.executable, "-P", "-m", "eigenlaw.study.engine.run", sys.argv[2]])
    sys.exit(status)
