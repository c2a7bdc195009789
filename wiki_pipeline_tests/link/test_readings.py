from wiki_pipeline.link import readings
from wiki_pipeline.store.tables.ledger import Reading

FILES = {
    "one.md": "# Sending mail\n\nWe send all mail through Postbox. The meal allowance is $60 a day.\n",
    "two.md": "# Getting paid\n\nYour payslip comes from Postbox each month.\n",
    "three.md": "# Taking leave\n\nAsk your lead before you book a trip.\n",
    "hr/four.md": "# Pilots\n\nWe pay our pilots $900 a day through Zeppelin. Ask Zeppelin for a raise.\n",
}
ACCESS = '[[access]]\npaths = "hr/**"\nvisibility = "confidential"\nprincipals = ["group:hr"]\n'


def watch(monkeypatch, project):
    """Gives a function that tells which documents were read since it was last called."""
    each, seen = readings.Readings.each, set()

    def watching(self, read, calls):
        calls = list(calls)
        for doc_id in dict.fromkeys(call[0].doc_id for call in calls):
            before = {*self._earlier, *self.used}
            yield from list(each(self, read, [call for call in calls if call[0].doc_id == doc_id]))
            seen.update([doc_id] * bool(self.used.keys() - before))

    def paths():
        found = {row["path"] for row in project.wiki().sql("FROM documents") if row["doc_id"] in seen}
        seen.clear()
        return found

    monkeypatch.setattr(readings.Readings, "each", watching)
    return paths


def test_only_the_documents_that_a_change_bears_on_are_read_again(build_wiki, monkeypatch):
    project = build_wiki(FILES)
    read = watch(monkeypatch, project)
    project.build({"three.md": FILES["three.md"].replace("a trip", "any trip")})
    assert read() == {"three.md"}

    assert "Postbox" not in project.column("SELECT name FROM entities")
    project.build({"five.md": "# Newsletters\n\nWrite your newsletter in Postbox, and send it on Monday.\n"})
    assert "Postbox" in project.column("SELECT name FROM entities")
    assert {"five.md"} <= read() <= {"one.md", "two.md", "five.md"}

    (project.home / "vocabulary").mkdir()
    (project.home / "vocabulary" / "owners.toml").write_text('[sentences]\nowns = ["stewards"]\n')
    project.build()
    assert read() == {*FILES, "five.md"}


def test_a_reader_reads_nothing_twice_and_keeps_no_reading_of_hidden_text(build_wiki, monkeypatch):
    project = build_wiki(FILES, ACCESS)
    read = watch(monkeypatch, project)
    whole, own = (project.wiki(principals=who).view().tables.rows(Reading) for who in (None, ["user:1"]))
    assert read() == set()
    assert [any(b"Zeppelin" in row.results for row in rows) for rows in (whole, own)] == [True, False]
