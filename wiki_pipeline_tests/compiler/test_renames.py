import pytest

from wiki_pipeline.compiler.renames import predecessors
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tables.ledger import BuiltFile, ListedFile
from wiki_pipeline.store.tableset import Tables

PAY = "# Payroll\n\nPayroll is a service that pays the pilots on the last working day of each month.\n"
MAIL = "# Mailer\n\nThe mailer sends receipts, and tries again for an hour when a message bounces.\n"
CHINESE = "# 工资服务\n\n工资服务在每个月的最后一个工作日向飞行员支付工资。\n"
MORE = "\nBonuses are paid in March, after the board has met and the auditors have signed the accounts of the year.\n"


def origins(before, after):
    def listed(files):
        return [ListedFile("s", path, path, 0, "", text) for path, text in files.items()]

    last = {
        ListedFile: listed(before),
        BuiltFile: [BuiltFile("s", path, text, "", "", path) for path, text in before.items()],
        Document: [Document(path, path, "", "", "en", text, "s") for path, text in before.items()],
    }
    return [found and found.doc_id for found in predecessors(listed(after), Tables(last), lambda file: file.revision)]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({"a.md": PAY, "b.md": MAIL}, {"x.md": MAIL + "More.", "y.md": PAY + "More."}, ["b.md", "a.md"]),
        ({"a.md": CHINESE}, {"x.md": CHINESE.replace("飞行员", "员工")}, ["a.md"]),
        ({"a.md": PAY}, {"x.md": PAY + MORE, "y.md": PAY + "More."}, [None, "a.md"]),
        ({"a.md": PAY}, {"x/a.md": PAY + MORE + MAIL}, ["a.md"]),
        ({"a.md": PAY}, {"x.md": PAY + MORE + MAIL}, [None]),
        ({"a.md": PAY}, {"x/a.md": MAIL}, [None]),
        ({"a.md": PAY}, {"a.md": MAIL, "x.md": PAY + "More."}, ["a.md", None]),
        ({"a.md": PAY}, {"x.md": ""}, [None]),
        ({"a.md": PAY}, {"x/a.md": ""}, ["a.md"]),
        ({"a.md": PAY}, {"x/a.md": "", "y.md": PAY + "More."}, [None, "a.md"]),
    ],
    ids=[
        "two",
        "Chinese",
        "closest",
        "same name",
        "too different",
        "a namesake",
        "a copy",
        "unreadable",
        "by name",
        "text first",
    ],
)
def test_a_file_that_was_moved_and_edited_is_known_by_its_text(before, after, expected):
    assert origins(before, after) == expected
