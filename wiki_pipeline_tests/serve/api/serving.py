"""A small wiki with hidden documents, and callers of its API."""

from contextlib import contextmanager
from unittest.mock import patch

from fastapi.testclient import TestClient

from wiki_pipeline.serve.app import create_app
from wiki_pipeline.serve.callers import digest
from wiki_pipeline.serve.rebuilder import Outcome, Rebuilder

#: Only hidden documents hold this, in any letter case.
SECRET = "quokka"

LEDGER = """# ledger-service

The ledger-service is a service that records payments. The ledger-service depends on the vault-service.

| Name | Type | Default | Description |
|---|---|---|---|
| timeout | integer | 30 | Seconds to wait. |
"""
FILES = {
    "ledger.md": LEDGER,
    "old/ledger.md": LEDGER.replace("| 30 |", "| 45 |"),
    "vault.md": "# vault-service\n\nThe vault-service is a service that keeps keys. Rotate them weekly.\n",
    "warehouse/schema.sql": "CREATE TABLE shop.sales.orders (id INT, total INT);\n"
    "CREATE TABLE shop.stock.orders_shipped (id INT);\n",
    "hr/pay.md": "# quokka-service\n\nThe quokka-service is a service that pays salaries. "
    "The quokka-service depends on the ledger-service.\n",
    "hr/schema.sql": "CREATE TABLE shop.sales.quokka_orders (id INT, quokka_total INT);\n",
    "plans.md": "---\nvisibility: restricted\nprincipals: [group:hr]\n---\n"
    + LEDGER.replace("| 30 |", "| 77 |").replace("records payments", "hides the quokka")
    + "\n> **Warning:** The ledger-service bites the quokka.\n",
}
_HOLDERS = {
    "support": ("reader", []),
    "curators": ("reviewer", []),
    "writers": ("editor", []),
    "people": ("editor", ["group:hr"]),
    "platform": ("operator", []),
}
SETTINGS = '[[access]]\npaths = "hr/**"\nvisibility = "confidential"\nprincipals = ["group:hr"]\n' + "".join(
    f'[[serve.tokens]]\nname = "{name}"\nsha256 = "{digest(name)}"\nrole = "{role}"\nprincipals = {groups}\n'
    for name, (role, groups) in _HOLDERS.items()
)


def caller(app, token=None):
    return TestClient(app, headers={"Authorization": f"Bearer {token}"} if token else {})


@contextmanager
def serving(project, *, builds=True):
    """The app. Its builds run in this process, which saves starting Dagster for each."""

    def run(rebuilder):
        rebuilder._is_waiting = False
        if not builds:
            return Outcome()
        report = project.build()
        return Outcome(report.version, report.published)

    app = create_app(project.home, warm=False)
    with patch.object(Rebuilder, "_run", run), TestClient(app):
        yield app
