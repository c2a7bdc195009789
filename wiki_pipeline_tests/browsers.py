"""A served wiki for a browser to open, and Firefox."""

import json
import shutil
import subprocess
import sys
from contextlib import contextmanager
from itertools import count

import pytest
from websockets.sync.client import connect

from wiki_pipeline_tests.services import free_port, running

TOKEN = "the-token-of-sam"


@contextmanager
def served(home):
    """Gives the address of `wiki serve`."""
    command = [sys.executable, "-m", "wiki_pipeline", "serve", "--home", str(home), "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            yield json.loads(server.stdout.readline())["url"]
        finally:
            server.terminate()


class Firefox:
    """One tab, over WebDriver BiDi: Playwright drives only its own build of Firefox."""

    def __init__(self, socket):
        self._socket, self._ids = socket, count()
        self._send("session.new", capabilities={})
        self._tab = self._send("browsingContext.create", type="tab")["context"]

    def goto(self, address):
        self._send("browsingContext.navigate", context=self._tab, url=address, wait="complete")

    def evaluate(self, script):
        """None while one page gives way to the next."""
        reply = self._reply("script.evaluate", expression=script, target={"context": self._tab}, awaitPromise=True)
        return reply.get("result", {}).get("result", {}).get("value")

    def type(self, text):
        keys = [{"type": move, "value": key} for key in text.replace("\n", "\ue007") for move in ("keyDown", "keyUp")]
        self._send("input.performActions", context=self._tab, actions=[{"type": "key", "id": "keys", "actions": keys}])

    def _send(self, method, **params):
        reply = self._reply(method, **params)
        assert reply["type"] == "success", reply
        return reply["result"]

    def _reply(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        return json.loads(self._socket.recv(180))


@contextmanager
def firefox(profile):
    program, port = shutil.which("firefox") or shutil.which("firefox-esr"), free_port()
    if not program:
        pytest.skip("Firefox is not installed")
    with (
        running(program, "--headless", "--profile", profile, "--remote-debugging-port", port, port=port),
        connect(f"ws://127.0.0.1:{port}/session", open_timeout=180, ping_interval=None, proxy=None) as socket,
    ):
        yield Firefox(socket)
