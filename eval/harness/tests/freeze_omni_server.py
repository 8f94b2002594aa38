"""A Flask-SocketIO server with the events of Freeze-Omni's bin/server.py, and a tone in place of its models.

python freeze_omni_server.py MAX_USERS. It prints its port, and speaks https on a certificate of its own.
"""

import json
import sys
from collections import deque

import numpy as np
from flask import Flask, request
from flask_socketio import SocketIO, disconnect, emit
from werkzeug.serving import make_server

app = Flask(__name__)
sockets, users = SocketIO(app, async_mode="threading"), {}


class User:
    """Begins a reply once 0.5 s of silence have followed sound, and gives it up when the user's next turn ends."""

    def __init__(self):
        self.reply_s = self.next_reply_s = 4
        self.pieces, self.quiet_s, self.interrupted = deque(), None, True

    def hear(self, samples):
        if np.abs(samples).max() > 3000:
            self.quiet_s = 0
        elif self.quiet_s is not None:
            self.quiet_s += len(samples) / 16000
        if self.quiet_s and self.quiet_s > 0.499:
            tone = (9000 * np.cos(np.arange(int(self.reply_s * 24000)) / 9)).astype(np.int16)
            self.pieces, self.quiet_s, self.interrupted = deque(np.array_split(tone, 4)), None, True


@sockets.on("connect")
def connect():
    if len(users) >= int(sys.argv[1]):
        emit("too_many_users")
    else:
        users[request.sid] = User()


@sockets.on("disconnect")
def leave():
    users.pop(request.sid, None)


@sockets.on("prompt_text")
def set_prompt(text):
    users[request.sid].next_reply_s = float(text)
    emit("prompt_success")


@sockets.on("recording-started")
def start():
    if not (user := users.get(request.sid)):
        return disconnect()
    emit("stop_tts")
    user.reply_s = user.next_reply_s


@sockets.on("audio")
def audio(message):
    if not (user := users.get(request.sid)):
        return disconnect()
    if user.interrupted:
        user.interrupted = False
        emit("stop_tts")
    elif user.pieces:
        emit("audio", user.pieces.popleft().tobytes())
    content = json.loads(message)
    assert content["sample_rate"] == 16000
    user.hear(np.frombuffer(bytes(content["audio"]), np.int16))


if __name__ == "__main__":
    server = make_server("127.0.0.1", 0, app, threaded=True, ssl_context="adhoc")
    print(server.port, flush=True)
    server.serve_forever()
