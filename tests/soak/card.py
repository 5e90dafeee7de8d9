"""An SD card in memory, mounted through FUSE. It keeps only what POSIX promises that it will.

At a power cut, each sector that was written since its file's last fsync may be old or new, and
the names are as they were at some moment since a folder was last synced.
"""

import errno
import multiprocessing
import os
import random
import signal
import stat
import time
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from threading import Thread

from tests.pi.bench import until

SECTOR, ROOM = 512, 8 << 30


class Node:
    _numbers = count(1)

    def __init__(self, mode):
        self.mode, self.number, self.changed_at = mode, next(self._numbers), time.time_ns()
        self.data, self.synced, self.unsynced = bytearray(), bytearray(), []

    def change(self, offset, data):
        """With no data, it is cut or stretched to that length."""
        self.changed_at = time.time_ns()
        self.unsynced.append((offset, data))
        _apply(self.data, offset, data)

    def sync(self):
        for each in self.unsynced:
            _apply(self.synced, *each)
        self.unsynced.clear()

    def lose_power(self, survives):
        for offset, data in self.unsynced:
            for piece in _sectors(offset, data) if data else [(offset, None)]:
                if survives():
                    _apply(self.synced, *piece)
        self.data, self.unsynced = self.synced.copy(), []


def _sectors(offset, data):
    starts = [offset, *range(offset - offset % SECTOR + SECTOR, offset + len(data), SECTOR)]
    return [(x, data[x - offset : x - x % SECTOR + SECTOR - offset]) for x in starts]


def _apply(content, offset, data):
    content.extend(bytes(max(offset - len(content), 0)))
    content[offset : offset + len(data) if data else None] = data or b""


class Card:
    """The test's side first, and then the kernel's."""

    use_ns = True

    def __init__(self):
        self._names = {"/": Node(stat.S_IFDIR | 0o700)}
        self._namings = [self._names]  # since the last that is safe
        self._open, self._handles = {}, count(1)
        self._steps, self._fuse, self._victims = 0, 0, ()
        self._state = "sound"

    def become(self, state):
        """Sound, nearly full, full or read-only; or lying, when it ignores fsync."""
        self._state = state

    def steps(self):
        return self._steps

    def kill_after(self, steps, victims):
        self._fuse, self._victims = self._steps + steps, victims

    def cut_power(self, seed):
        chance = random.Random(seed)
        share = chance.choice((0, 0, 0.5, 0.95))
        self._names = chance.choice((self._namings[0], chance.choice(self._namings)))
        self._namings = [self._names]
        for node in self._names.values():
            node.lose_power(lambda: chance.random() < share)

    def decay(self, path):
        self._names[path].data[0] ^= 1

    def files(self):
        return {path: bytes(x.data) for path, x in self._names.items() if stat.S_ISREG(x.mode)}

    def init_with_config(self, _, config):
        config.use_ino = 1
        config.entry_timeout = config.attr_timeout = 0

    def getattr(self, path, handle=None):
        node = self._open.get(handle) or self._node(path)
        own = {"st_mode": node.mode, "st_ino": node.number, "st_size": len(node.data)}
        owner = {"st_uid": os.getuid(), "st_gid": os.getgid()}
        return own | owner | {"st_nlink": 1, "st_mtime": node.changed_at}

    def statfs(self, _):
        free = {"full": 0, "nearly full": 100 << 20}.get(self._state, ROOM) // SECTOR
        sizes = {"f_bsize": SECTOR, "f_frsize": SECTOR, "f_blocks": ROOM // SECTOR}
        return sizes | {"f_bfree": free, "f_bavail": free, "f_namemax": 255}

    def readdir(self, path, _):
        parts = (each.rpartition("/") for each in self._names)
        return [".", "..", *(name for folder, _, name in parts if name and (folder or "/") == path)]

    def mknod(self, path, mode, _=0):
        self._rename(self._names | {path: Node(mode)})

    def mkdir(self, path, mode):
        self.mknod(path, stat.S_IFDIR | mode)

    def create(self, path, mode, _=None):
        self.mknod(path, mode)
        return self.open(path, 0)

    def open(self, path, flags):
        if flags & os.O_ACCMODE and self._state == "read-only":
            raise OSError(errno.EROFS, "")
        self._open[handle := next(self._handles)] = self._node(path)
        if flags & os.O_TRUNC:
            self.truncate(path, 0, handle)
        return handle

    def release(self, _, handle):
        del self._open[handle]

    def read(self, _, size, offset, handle):
        return bytes(self._open[handle].data[offset : offset + size])

    def write(self, _, data, offset, handle):
        self._step()
        if self._state == "full" and offset + len(data) > len(self._open[handle].data):
            raise OSError(errno.ENOSPC, "")
        self._open[handle].change(offset, data)
        return len(data)

    def truncate(self, path, length, handle=None):
        self._step()
        (self._open.get(handle) or self._node(path)).change(length, None)

    def fsync(self, path, _, handle):
        self._step()
        if self._state != "lying":
            self._open[handle].sync()

    def fsyncdir(self, *_):
        self._step()
        self._namings = [self._names]

    def unlink(self, path):
        self._rename({name: node for name, node in self._names.items() if name != path})

    rmdir = unlink

    def rename(self, old, new, *_):
        others = {name: node for name, node in self._names.items() if name != old}
        self._rename(others | {new: self._node(old)})

    def chmod(self, path, mode):
        self._node(path).mode = mode

    def chown(self, *_):
        pass

    def _node(self, path):
        if path not in self._names:
            raise OSError(errno.ENOENT, "")
        return self._names[path]

    def _rename(self, names):
        self._step()
        self._names = names
        self._namings.append(names)

    def _step(self):
        self._steps += 1
        if self._steps == self._fuse:
            for victim in self._victims:
                with suppress(ProcessLookupError):
                    os.kill(victim, signal.SIGKILL)
            raise OSError(errno.EIO, "")
        if self._state == "read-only":
            raise OSError(errno.EROFS, "")


class Remote:
    def __init__(self, pipe):
        self._pipe = pipe

    def __getattr__(self, name):
        return partial(self._call, name)

    def _call(self, *call):
        self._pipe.send(call)
        return self._pipe.recv()


@contextmanager
def mounted(folder):
    """By another process: one that maps a file that it serves itself would deadlock."""
    folder.mkdir()
    pipe, far_end = multiprocessing.Pipe()
    server = multiprocessing.get_context("spawn").Process(target=_serve, args=(folder, far_end))
    server.start()
    try:
        until(lambda: os.path.ismount(folder) or not server.is_alive())
        assert server.is_alive(), "FUSE would not mount: it needs /dev/fuse, and Debian's fuse3"
        yield Remote(pipe)
    finally:
        server.terminate()
        server.join()


def _serve(folder, pipe):
    from mfusepy import FUSE

    def obey():
        while True:
            name, *arguments = pipe.recv()
            pipe.send(getattr(card, name)(*arguments))

    card = Card()
    Thread(target=obey, daemon=True).start()
    with suppress(RuntimeError):  # that is how it tells of SIGTERM, once it has unmounted
        FUSE(card, str(folder), foreground=True, nothreads=True)
