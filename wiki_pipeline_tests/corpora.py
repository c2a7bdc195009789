"""Small generated corpora, and a wiki's content in a form that two homes can be compared in."""

import json
import re
from functools import partial

from wiki_pipeline.home import Home
from wiki_pipeline.sql import database
from wiki_pipeline.store import versions

SERVICES = ["auth-service", "Auth Service", "billing-api", "ledger", "mailer", "search-index", "鉴权服务"]
_ID = re.compile(r"\b[a-z]{1,8}_[0-9a-f]{16}\b")


def section(random, word=None):
    word = word or f"w{random.randrange(10**6)}"
    one, other = random.sample(SERVICES, 2)
    return random.choice(
        [
            f"## Notes on {word}\n\nThe {word} job runs at night.\n",
            f"## Dependencies\n\n{one} depends on {other}. It also calls the {word}-service.\n",
            f"## Names\n\n{one} is also known as {word}-svc.\n",
            f"## Names\n\n{one} (also known as {other}) handles {word}.\n",
            "## Configuration\n\n| Name | Type | Default | Description |\n|---|---|---|---|\n"
            f"| timeout | integer | {random.choice([3, 5, 30])} | Seconds to wait for {word}. |\n",
            f"## How to restart\n\nFollow these steps:\n\n1. Stop {word}.\n2. Start {word} again.\n",
            f"## Risks\n\n> **Warning:** Never delete {word}.\n",
            f"## See also\n\nRead [the {word} page](doc{random.randrange(6)}.md).\n",
        ]
    )


def document(random, word=None, front_matter=""):
    title = random.choice([*SERVICES, f"{word or 'plain'}-tool", None])
    opening = f"# {title}\n\n{title} is a service that handles {word or 'requests'}.\n\n" if title else ""
    return front_matter + opening + "\n".join(section(random, word) for _ in range(random.randint(1, 4)))


def content(project, without=()):
    """Every published table and every page, with each id replaced by what it stands for."""
    home = Home(project.home)
    with database.connect(home, versions.manifest_at(home.store)) as connection:
        found = _tables(partial(database.run_query, connection), without)
    folder = project.home / "pages"
    return found | {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*.md")}


def _tables(sql, without):
    names = {}
    for query in (
        "SELECT doc_id AS id, path AS meaning FROM documents",
        "SELECT section_id AS id, path || char_start AS meaning FROM sections JOIN documents USING (doc_id)",
        "SELECT chunk_id AS id, path || char_start AS meaning FROM chunks JOIN documents USING (doc_id)",
        "SELECT claim_id AS id, concat(path, char_start, kind, value) AS meaning FROM claims",
        "SELECT entity_id AS id, name AS meaning FROM entities",
    ):
        names |= {row["id"]: row["meaning"] for row in sql(query)}
    tables = "documents sections chunks entities mentions claims config_params steps relations pages qa_pairs"
    found = {}
    for table in [*tables.split(), "conflicts", "communities", "review_items"]:
        rows = [row | dict.fromkeys(["modified_at", *without]) for row in sql(f"SELECT * FROM {table}")]
        texts = (json.dumps(row, ensure_ascii=False, default=str) for row in rows)
        found[table] = sorted(_ID.sub(lambda match: names.get(match[0], "id"), text) for text in texts)
    return found
