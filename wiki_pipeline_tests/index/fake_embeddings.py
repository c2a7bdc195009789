"""An OpenAI-compatible embeddings endpoint on loopback. A vector counts a text's words, by meaning."""

import json
import re
import zlib
from http.server import BaseHTTPRequestHandler

from wiki_pipeline_tests.fake_model import FakeModel

WIDTH = 256
SYNONYMS = {"automobile": "car", "汽车": "car", "repair": "mend", "修理": "mend"}


def vector(text):
    values = [0.0] * WIDTH
    for word in re.findall("|".join([*SYNONYMS, "[a-z]{3,}"]), text.lower()):
        values[zlib.crc32(SYNONYMS.get(word, word).encode()) % WIDTH] += 1
    values[0] += 0.01
    return values


class FakeEmbeddings(FakeModel):
    def __init__(self):
        super().__init__()
        self._server.RequestHandlerClass = _Handler
        self.texts = []
        self.keys = set()
        #: The status to fail with, once this many texts have been embedded.
        self.failure, self.fails_after = None, 0
        #: Given the texts and the usual items of a reply, the status and body that a provider would send.
        self.dialect = lambda texts, data: (200, {"data": data[::-1]})  # the order is the server's to choose

    def toml(self, **settings):
        settings = {"base_url": self.url, "name": "fake"} | settings
        return "[embedding]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items())

    def take(self):
        """The texts that were sent since the last call."""
        texts, self.texts = self.texts, []
        return texts


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        fake, request = self.server.fake, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        fake.keys.add(self.headers["Authorization"])
        if fake.failure and len(fake.texts) >= fake.fails_after:
            status, reply = fake.failure, {"error": {"message": "no"}}
        else:
            data = [{"index": n, "embedding": vector(text)} for n, text in enumerate(request["input"])]
            status, reply = fake.dialect(request["input"], data)
            fake.texts += request["input"] if status == 200 else []
        body = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
