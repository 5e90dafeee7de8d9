"""What listens to the links: a web server, a stand-in for Frappe HR, and an MQTT client."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from threading import Thread
from urllib.parse import unquote

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from tests.pi.bench import until

API_KEY = "0123abcd:4567ef01"
ADD = (
    "/api/method/hrms.hr.doctype.employee_checkin.employee_checkin.add_log_based_on_employee_field"
)


@contextmanager
def web_server(answer, tls=None):
    """`answer` takes the request, and gives a status and a body; or None, to hang up."""

    class Handler(BaseHTTPRequestHandler):
        def serve(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if reply := answer(self):
                self.send_response(reply[0])
                self.end_headers()
                self.wfile.write(json.dumps(reply[1]).encode())

        do_GET = do_POST = do_PUT = do_DELETE = serve  # noqa: N815

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class FrappeStandIn:
    """It follows employee_checkin.py in Frappe HR's source, and is not Frappe HR."""

    def __init__(self, *employees):
        self.employees, self.checkins, self.last_syncs = {*employees}, {}, {}
        self.answers_to_lose, self._numbers = 0, count(1)

    @property
    def log(self):
        return sorted(f"{who} {when[5:16]} {way}" for who, when, way in self.checkins.values())

    def __call__(self, request):
        if request.headers["Authorization"] != f"token {API_KEY}":
            return 401, {"exc_type": "AuthenticationError"}
        match request.command, unquote(request.path).split("/")[2:]:
            case "GET", ["method", "frappe.auth.get_logged_user"]:
                return 200, {"message": "door@example.invalid"}
            case "POST", _ if request.path == ADD:
                return self._add(**json.loads(request.body))
            case "DELETE", ["resource", "Employee Checkin", name] if name in self.checkins:
                del self.checkins[name]
                return 202, {"message": "ok"}
            case "PUT", ["resource", "Shift Type", name]:
                self.last_syncs[name] = json.loads(request.body)["last_sync_of_checkin"]
                return 200, {"data": {"name": name}}
        return 404, {"exc_type": "DoesNotExistError"}

    def _add(self, employee_field_value, timestamp, log_type, device_id, employee_fieldname):
        if employee_field_value not in self.employees:
            return _thrown(
                f"No Employee found for the given employee field value. '{employee_fieldname}'"
            )
        if (checkin := (employee_field_value, timestamp, log_type)) in self.checkins.values():
            return _thrown("This employee already has a log with the same timestamp.<Br><a>one</a>")
        self.checkins[name := f"EMP-CKIN-{next(self._numbers):06}"] = checkin
        self.answers_to_lose -= 1
        return None if self.answers_to_lose >= 0 else (200, {"message": {"name": name}})


def _thrown(message):
    messages = json.dumps([json.dumps({"message": message})])
    return 417, {"exc_type": "ValidationError", "_server_messages": messages}


class Listener:
    """Its session outlasts the broker's restart, so it misses nothing."""

    def __init__(self, port):
        self.heard, self.latest = [], {}
        self._client = client = Client(CallbackAPIVersion.VERSION2, "listener", clean_session=False)
        client.on_message, subscribed = self._hear, []
        client.on_subscribe = lambda *_: subscribed.append(True)
        client.connect("127.0.0.1", port)
        client.subscribe("#", qos=1)
        client.loop_start()
        until(lambda: subscribed)

    def events(self, device):
        return [json.loads(x) for topic, x in self.heard if topic == f"handgate/{device}/event"]

    def publish(self, topic, text, retain=False):
        until(self._client.is_connected)
        self._client.publish(topic, text, qos=1, retain=retain).wait_for_publish()

    def close(self):
        self._client.disconnect()
        self._client.loop_stop()

    def _hear(self, _, __, message):
        self.heard.append((message.topic, text := message.payload.decode(errors="replace")))
        self.latest[message.topic] = text
