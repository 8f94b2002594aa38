"""An OpenAI-compatible server on loopback whose replies a test chooses."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from gametime_common.files.scores import CRITERIA


def verdict(score=4, reason="fine"):
    return json.dumps({name: {"reason": reason, "score": score} for name in CRITERIA})


def completion(content, finish="stop", **message):
    return 200, {
        "choices": [{"finish_reason": finish, "message": {"role": "assistant", "content": content, **message}}]
    }


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        models = [{"id": name, "owned_by": self.server.kind} for name in self.server.models]
        listing = self.server.listing or (200, {"data": models})
        self.server.seen.append((self.path, self.headers))
        self.answer(*(listing if self.path.partition("?")[0] == "/v1/models" else (404, {})))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.requests is not None:
            self.server.requests.append(body)
        self.server.seen.append((self.path, self.headers))
        self.server.authorization = self.headers["Authorization"]
        if reply := self.server.reply(body):
            self.answer(*reply)
        else:
            self.close_connection = True

    def answer(self, status, content):
        data = json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def handle(self):
        with suppress(ConnectionError, json.JSONDecodeError):  # The client may be killed at any moment.
            super().handle()

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 256


@contextmanager
def serving(reply=lambda _body: completion(verdict()), kind="vllm", models=("judge",), port=0):
    """`reply` takes a request's body and gives (status, content), or None to drop the connection."""
    with Server(("127.0.0.1", port), Handler) as server:
        server.reply, server.kind, server.models, server.requests = reply, kind, models, []
        server.listing, server.seen = None, []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
