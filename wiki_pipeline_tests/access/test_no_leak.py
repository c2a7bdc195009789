"""Seeded requests on every surface, as a reader from whom documents are hidden. ACCESS_CHECKS says how many.

No reply may hold a secret word, and each must equal that of a wiki built without the hidden documents. Search ranks by
word frequencies of the whole index, so what rests on its order must only quote open documents.
"""

import asyncio
import os
import re
from collections import Counter
from contextlib import AsyncExitStack
from difflib import unified_diff
from urllib.parse import quote, urlencode

import httpx
import msgspec
import pytest
from mcp import Client

from wiki_pipeline.serve.app import create_app
from wiki_pipeline.serve.mcp.tools import create_server
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tables.knowledge import Entity
from wiki_pipeline_tests.access.worlds import CONCEPTS, SECRET, World

CHECKS = int(os.environ.get("ACCESS_CHECKS", 150))
IN_ONE_WORLD = 2000
QUESTIONS = [
    "What is {}?",
    "Who owns {}?",
    "What depends on {}?",
    "What does {} depend on?",
    "What else is {} called?",
    "What is the default wait of {}?",
    "What settings does {} have?",
    "How long are receipts kept in {}?",
    "How do I restart {}?",
    "What replaced {}?",
]
OWNERS = ["", "Audit", "Fleet", "Travel", "Xyzzyq"]
UNANSWERED = ["What does {} cost in Lisbon?", "Who won the {} marathon?", "When was the {} painted?"]
_RANKED = re.compile(r"(^|^/|^/api/)(ask|search|suggest)$")
_INCIDENTAL = re.compile(r"\b[a-z]{1,8}_[0-9a-f]{16}\b|\d\d:\d\d(:[\d.]+)?")


def requests(world):
    """For ever: a surface, then a route or an MCP tool, and its arguments."""
    chance = world.chance
    names = sorted(
        {name for entity in world.everything(Entity) for name in (entity.name, *entity.aliases)} | {*CONCEPTS}
    )
    documents = sorted({(document.path, document.doc_id) for document in world.everything(Document)})
    words = sorted({word for document in world.everything(Document) for word in re.findall(r"\w{4,}", document.text)})
    while True:
        name, (path, doc_id) = chance.choice(names), chance.choice(documents)
        near = name[: -chance.randint(1, 2)] or name
        at, depth, text = {"at": chance.randint(1, 2)}, chance.randint(1, 3), " ".join(chance.sample(words, 2))
        question, versions = chance.choice(QUESTIONS).format(name), {"old": chance.randint(1, 2), "new": at["at"]}
        yield from [
            ("pages", f"/api/pages/{quote(chance.choice([name, name, near]))}", at),
            ("pages", f"/entity/{quote(name)}", at),
            ("pages", chance.choice([f"/source/{doc_id}", "/", "/wiki/index", "/wiki/categories", "/review"]), at),
            ("pages", f"/lines/{doc_id}", chance.choice([{}, {"near": text}, {"start": chance.randint(0, 200)}])),
            ("search", chance.choice(["/api/search", "/search", "/suggest"]), at | {"q": chance.choice([text, near])}),
            ("answers", chance.choice(["/api/ask", "/api/ask", "/ask"]), at | {"q": question}),
            ("nearest", "/api/ask", at | {"q": chance.choice(UNANSWERED).format(chance.choice([near, text]))}),
            ("health", chance.choice(["/api/health", "/health"]), at | {"owner": chance.choice(OWNERS)}),
            ("changes", chance.choice(["/api/diff", "/changes"]), versions),
            ("graph", f"/api/neighbourhood/{quote(name)}", at | {"depth": depth}),
            ("graph", "/graph", at | {"of": name, "depth": depth}),
            chance.choice(
                [
                    ("mcp", "ask", {"question": question}),
                    ("mcp", "search", {"query": text}),
                    ("mcp", "page", {"name": name}),
                    ("mcp", "related", {"name": name, "depth": depth}),
                    ("mcp", "source", {"path": path}),
                ]
            ),
        ]


async def connect(stack, project, token, principals):
    app, headers = httpx.ASGITransport(create_app(project.home, warm=False)), {"Authorization": f"Bearer {token}"}
    http = httpx.AsyncClient(transport=app, base_url="http://localhost", headers=headers if token else {})
    agent = await stack.enter_async_context(Client(create_server(project.wiki(principals=principals))))

    async def send(surface, target, arguments):
        if surface == "mcp":
            return (await agent.call_tool(target, arguments)).content[0].text
        reply = await http.get(target, params=arguments, follow_redirects=True)
        assert reply.status_code in (200, 401, 404), (target, arguments)
        return reply.text

    return send


def secrets(reply, target, arguments):
    """A reply may repeat the words that it was asked with."""
    asked = f"{target} {urlencode(arguments)}".lower()
    return {word for word in SECRET.findall(reply) if word.lower() not in asked}


def quotes_only(texts, reply):
    found = msgspec.json.decode(reply)
    cited = found.get("citations", [])
    if not {one["path"] for one in (*cited, *found.get("results", ()), *found.get("nearest", ()))} <= set(texts):
        return False
    return all(texts[one["path"]][one["char_start"] : one["char_end"]] == one["quote"] for one in cited)


async def check(world, count):
    """Gives the faults, each surface's number of different requests, and those that tell secrets to whom they may."""
    faults, done, telling = [], set(), set()
    texts = {at: world.texts(at) for at in (1, 2)}
    async with AsyncExitStack() as stack:
        restricted, plain = [await connect(stack, p, world.token, world.principals) for p in (world.both, world.alone)]
        trusted = await connect(stack, world.both, "hr", ["group:hr"])
        for request in requests(world):
            surface, target, arguments = request
            if (key := (surface, target, urlencode(arguments))) in done:
                continue
            done.add(key)
            reply = await restricted(*request)
            if told := secrets(reply, target, arguments):
                faults.append(f"{request} tells {told}")
            elif target in ("/api/ask", "/api/search") and not quotes_only(texts[arguments["at"]], reply):
                faults.append(f"{request} cites what is not open")
            elif not _RANKED.search(target) and (lines := differences(await plain(*request), reply)):
                faults.append(f"{request} differs: {lines[:8]}")
            if surface not in telling and secrets(await trusted(*request), target, arguments):
                telling.add(surface)
            if len(done) == count:
                break
    return faults, Counter(surface for surface, *_ in done), telling


def differences(*replies):
    one, other = (re.split(r"(?<=[,>\n])", _INCIDENTAL.sub("", reply)) for reply in replies)
    return [] if one == other else list(unified_diff(one, other, n=0))[3:]


@pytest.mark.parametrize("seed", range(-(-CHECKS // IN_ONE_WORLD)))
def test_a_reader_gets_what_a_wiki_without_the_hidden_documents_gives(tmp_path, seed):
    world = World(tmp_path, seed)
    assert "concept" in {entity.kind for entity in world.reader(world.both).view().tables.rows(Entity)}
    faults, counts, telling = asyncio.run(check(world, min(CHECKS, IN_ONE_WORLD)))
    print(f"Seed {seed}: {len(faults)} faults in {dict(counts)}", *faults[:20], sep="\n")
    assert not faults
    assert len(counts) == len(telling) == 8
