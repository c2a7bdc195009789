"""An OpenAI-compatible server on loopback that counts what it is sent and answers as it is told.

with FakeModel(lambda request: {"verdict": "MERGE"}) as server:
    (home / "wiki.toml").write_text(server.toml("compile"))
    ...
    assert len(server.requests) == 1
"""

import json
import re
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    body: dict
    headers: dict
    characters: int  # of the whole body, schema included
    time: float

    @property
    def system(self):
        return self.body["messages"][0]["content"]

    @property
    def user(self):
        return self.body["messages"][1]["content"]

    @property
    def is_extraction(self):
        """A schema that the server refused is in the prompt."""
        return "Extraction" in (self.schema_name or self.system)

    @property
    def items(self):
        """The text of each item, by its id."""
        return dict(re.findall(r'<item id="(\d+)">\n(.*?)\n</item>', self.user, re.S))

    @property
    def schema(self):
        return self.body.get("response_format", {}).get("json_schema", {}).get("schema")

    @property
    def schema_name(self):
        return self.body.get("response_format", {}).get("json_schema", {}).get("name")


@dataclass
class Reply:
    """A reply in full. Where a plain one will do, give its content alone: a dict, or text."""

    content: object = None
    status: int = 200
    headers: dict = field(default_factory=dict)
    finish_reason: str = "stop"
    refusal: str | None = None
    delay: float = 0
    usage: dict | None = None
    raw: bytes | None = None  # sent in place of the whole body


def fill(schema, text=None, root=None):
    """A value that fits a JSON Schema: the emptiest one or, given `text`, one with that in every field."""
    root = root or schema
    if "$ref" in schema:
        return fill(root["$defs"][schema["$ref"].rpartition("/")[2]], text, root)
    if "anyOf" in schema:
        return fill(schema["anyOf"][0 if text else -1], text, root)
    if "enum" in schema or "const" in schema:
        return schema.get("enum", [schema.get("const")])[0 if text else -1]
    if isinstance(schema["type"], list):
        return text
    if schema["type"] == "object":
        return {name: fill(inner, text, root) for name, inner in schema.get("properties", {}).items()}
    if schema["type"] == "array":
        return [fill(schema["items"], text, root)] if text else []
    return {"string": text or "", "integer": 1, "number": 1, "boolean": bool(text)}.get(schema["type"])


def nothing(request):
    """Answers as a model that finds nothing."""
    return fill(request.schema)


def pointing(request, claims):
    """The reply to an extraction that gives these claims: `{kind: [{"quote": sentence, "name": ..., field: ...}]}`."""

    def letters(text):
        return re.sub(r"[\W_]", "", text)

    return {
        number: [
            {field: words for field, words in claim.items() if field != "quote"}
            for claim in claims.get(item.partition(":")[0], [])
            if letters(claim["quote"]) in letters(item)
        ]
        for number, item in request.items.items()
    }


class FakeModel:
    """An extraction may be answered with claims by kind, as `pointing` takes them."""

    def __init__(self, answer=nothing):
        self.answer = answer
        #: Replies that are sent first, one for each request, before `answer` is asked.
        self.script = deque()
        #: The JSON that a GET of each path gives.
        self.pages = {}
        self.requests = []
        self.tokens = 0  # billed so far
        self.most_at_once = 0
        self._at_once = 0
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def toml(self, tier="extract", **settings):
        """The table of `wiki.toml` that points a tier here."""
        settings = {"base_url": self.url, "name": f"fake-{tier}"} | settings
        return f"[models.{tier}]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in settings.items())

    def respond(self, request):
        with self._lock:
            self.requests.append(request)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
            scripted = self.script.popleft() if self.script else None
        try:
            reply = scripted if scripted is not None else self.answer(request)
            reply = reply if isinstance(reply, Reply) else Reply(reply)
            time.sleep(reply.delay)
        finally:
            with self._lock:
                self._at_once -= 1
        if reply.raw is not None:
            return reply, reply.raw
        if reply.status != 200:
            return reply, json.dumps({"error": {"message": reply.content or "it went wrong"}}).encode()
        content = reply.content
        if request.is_extraction and isinstance(content, dict) and not any(map(str.isdecimal, content)):
            content = pointing(request, content)
        content = json.dumps(content) if isinstance(content, dict) else content
        usage = reply.usage or {
            "prompt_tokens": request.characters // 4,
            "completion_tokens": len(content or "") // 4 + 1,
        }
        with self._lock:
            self.tokens += sum(usage.values())
        message = {"role": "assistant", "content": content, "refusal": reply.refusal}
        completion = {
            "id": "fake",
            "object": "chat.completion",
            "created": 0,
            "model": request.body["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": reply.finish_reason}],
            "usage": usage | {"total_tokens": sum(usage.values())},
        }
        return reply, json.dumps(completion).encode()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        page = self.server.fake.pages.get(self.path)
        self._send(Reply(status=200 if page else 404), json.dumps(page).encode())

    def do_POST(self):
        text = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if self.path == "/v1/chat/completions":
            headers = {name.lower(): value for name, value in self.headers.items()}
            reply, body = self.server.fake.respond(Request(json.loads(text), headers, len(text), time.time()))
        else:
            reply, body = Reply(status=404), b"404 page not found"
        self._send(reply, body)

    def _send(self, reply, body):
        with suppress(ConnectionError):  # the client may have given up
            self.send_response(reply.status)
            for name, value in ({"Content-Type": "application/json"} | reply.headers).items():
                self.send_header(name, value)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass
