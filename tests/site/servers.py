"""Real PostgreSQL and Mosquitto on loopback, and a wire to them that can be cut."""

import os
import secrets
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import psycopg

from appliance.web.certificates import self_signed
from tests.pi.bench import until

OWNER, PASSWORD = "owner", "the-owners-password"
# Neither server runs as root.
AS_NOBODY = {"user": "nobody", "group": "nogroup"} if os.geteuid() == 0 else {}


def postgres_programs():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    return found[-1] and Path(found[-1]).parent


def mosquitto_program():
    return shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


@contextmanager
def servers_folder():
    """With a key and a certificate for localhost, in tls.pem."""
    with TemporaryDirectory(prefix="handgate-server-") as name:
        (tls := Path(name, "tls.pem")).write_bytes(self_signed([]))
        tls.chmod(0o600)
        for path in (name, tls) if AS_NOBODY else ():
            shutil.chown(path, **AS_NOBODY)
        yield Path(name)


class Postgres:
    """Its owner is no superuser, and every role needs a password."""

    def __init__(self, folder, primary=None, **settings):
        self.folder, self.port, self.certificate = folder, free_port(), folder / "tls.pem"
        if primary:
            source = ("--host", primary.folder, "--port", str(primary.port), "-U", "postgres")
            self._run("pg_basebackup", *source, "--write-recovery-conf", "--no-sync", "-c", "fast")
        else:
            logins = ("-U", "postgres", "--auth-local=trust", "--auth-host=scram-sha-256")
            self._run("initdb", *logins, "--no-sync", "--encoding", "UTF8")
        settings |= {"port": self.port, "listen_addresses": "127.0.0.1", "ssl": "on"}
        settings |= dict.fromkeys(("ssl_cert_file", "ssl_key_file"), self.certificate)
        settings["unix_socket_directories"] = folder
        with (folder / "data/postgresql.conf").open("a") as file:
            file.writelines(f"{name} = '{value}'\n" for name, value in settings.items())
        self.start()
        if not primary:
            self.sql("postgres", f"CREATE ROLE {OWNER} LOGIN CREATEROLE PASSWORD '{PASSWORD}'")

    def start(self):
        self._run("pg_ctl", "start", "--log", self.folder / "log")

    def stop(self, mode="immediate"):
        self._run("pg_ctl", "stop", "--mode", mode)

    def promote(self):
        self._run("pg_ctl", "promote")

    def new_database(self, like="template0"):
        name = f"site_{secrets.token_hex(4)}"
        self.sql("postgres", f"CREATE DATABASE {name} OWNER {OWNER} TEMPLATE {like}")
        return name

    def address(self, database, port=None):
        return f"postgresql://{OWNER}:{PASSWORD}@localhost:{port or self.port}/{database}"

    def sql(self, database, query, *values):
        place = {"host": str(self.folder), "port": self.port, "dbname": database}
        with psycopg.connect(**place, user="postgres", autocommit=True) as connection:
            cursor = connection.execute(query, values or None)
            return cursor.fetchall() if cursor.description else None

    def _run(self, program, *arguments):
        command = [postgres_programs() / program, *arguments, "-D", self.folder / "data"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, cwd="/", **AS_NOBODY)


@contextmanager
def running_postgres(**settings):
    with servers_folder() as folder:
        server = Postgres(folder, **settings)
        try:
            yield server
        finally:
            if (folder / "data/postmaster.pid").exists():
                server.stop()


class Mosquitto:
    """Its TLS port wants the user door's password. What is retained outlasts a restart."""

    def __init__(self, folder):
        self.folder, self.certificate = folder, folder / "tls.pem"
        self.port, self.tls_port = free_port(), free_port()
        passwords = ["mosquitto_passwd", "-c", "-b", folder / "passwords", "door", PASSWORD]
        subprocess.run(passwords, check=True, **AS_NOBODY)
        (folder / "config").write_text(
            f"per_listener_settings true\npersistence true\npersistence_location {folder}/\n"
            f"log_dest none\nlistener {self.port} 127.0.0.1\nallow_anonymous true\n"
            f"listener {self.tls_port} 127.0.0.1\npassword_file {folder}/passwords\n"
            f"certfile {self.certificate}\nkeyfile {self.certificate}\n"
        )
        self.start()

    def start(self):
        command = [mosquitto_program(), "-c", self.folder / "config"]
        self._process = subprocess.Popen(command, **AS_NOBODY)
        until(lambda: is_listening(self.tls_port))

    def stop(self):
        self._process.terminate()
        self._process.wait()


class Wire:
    """Between one terminal and a server."""

    def __init__(self, port):
        self._listener, self._far_port = socket.create_server(("127.0.0.1", 0)), port
        self.port, self._ends = self._listener.getsockname()[1], []
        self.is_cut = self.is_silent = False
        self.carried = self.snaps = 0
        self._allowance = self._fatal = None
        Thread(target=self._accept, daemon=True).start()

    def cut(self):
        self.is_cut = True
        self._hang_up()

    def mend(self):
        self.is_cut = self.is_silent = False

    def snap_after(self, count):
        """So many more bytes, whichever way they go. It is whole again at once."""
        self._allowance = count

    def lose_the_answer_to(self, words):
        """The server carries out the next call that has these in it."""
        self._fatal = words

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self._hang_up()

    def _accept(self):
        with suppress(OSError):
            while near := self._listener.accept()[0]:
                Thread(target=self._serve, args=(near,), daemon=True).start()

    def _serve(self, near):
        with (
            near,
            suppress(OSError),
            socket.create_connection(("127.0.0.1", self._far_port)) as far,
        ):
            if not self.is_cut:
                self._ends += [near, far]
                for end in (near, far):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                doomed = []
                (back := Thread(target=self._carry, args=(far, near, doomed, True))).start()
                self._carry(near, far, doomed, False)
                back.join()

    def _carry(self, source, sink, doomed, is_answer):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                self.carried += len(data)
                if self._fatal and self._fatal in data:
                    doomed.append(self._fatal)
                    self._fatal = None
                if doomed and is_answer:
                    self.snaps += 1
                    break
                if (left := self._allowance) is not None:
                    self._allowance = left - len(data) if left > len(data) else None
                    if self._allowance is None:
                        sink.sendall(data[:left])
                        self.snaps += 1
                        break
                if not self.is_silent:
                    sink.sendall(data)
        _shut(source, sink)

    def _hang_up(self):
        ends, self._ends = self._ends, []
        _shut(*ends)


def _shut(*ends):
    for end in ends:
        with suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)
