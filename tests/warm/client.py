"""Stands in for a command: lends the server its streams, and ends as the command did."""

import marshal
import os
import socket
import sys

answers, far_end = socket.socketpair()
with far_end:
    request = marshal.dumps((sys.argv[2:], dict(os.environ), os.getcwd()))  # noqa: PTH109
    socket.send_fds(socket.socket(fileno=int(sys.argv[1])), [request], [far_end.fileno(), 0, 1, 2])
status = int(answers.recv(16))
if status < 0:
    os.kill(os.getpid(), -status)
sys.exit(status)
