"""Answers that are sets: the rows of a table, and the members of a category with and without exceptions."""

import pytest

COUNTRIES = ["Norway", "Norway", "Spain", "Poland"]
SETTINGS = '[[access]]\npaths = "hr/**"\nvisibility = "restricted"\nprincipals = ["group:hr"]\n'


def service(name, does, needs=None):
    page = f"# {name} Service\n\n{name} Service is a backend service that {does}.\n"
    return page + (f"\n{name} Service depends on {needs} Service.\n" if needs else "")


FILES = {
    # Long enough to be cut into several chunks.
    "suppliers.csv": "Supplier,Country,Spend\n"
    + "".join(f'Timber yard {n},{COUNTRIES[n % 4]},"${1000 + n:,}.50"\n' for n in range(800))
    + 'Total,,"$1,120,000.00"\n',
    "invoices.csv": (
        "Invoice,Customer,Amount,Paid\n1001,Hooli,100,yes\n1002,hooli,250,no\n1003,Total Oil,75,no\n"
        "1004,Total Oil,500,yes\n,Total (2024),925,\n"
    ),
    "servers.md": "# Servers\n\n"
    + "".join(
        f"## {place}\n\n| Host | OS |\n|---|---|\n| a | Linux |\n| b | {other} |\n\n"
        for place, other in (("Live", "Linux"), ("Test", "BSD"))
    ),
    "leave.md": "# Leave\n\n| Grade | Days |\n|---|---|\n| Junior | 25 |\n| Senior | 30 |\n",
    "sizes.md": "# Disks\n\n| Disk | Size |\n|---|---|\n| alpha | 5 GB |\n| beta | 200 MB |\n",
    "odd.md": "# Guests\n\n| Guest\"; DROP | Town |\n|---|---|\n| A | O'Fallon |\n| Bo | O'Fallon |\n| Cy | Leeds |\n",
    "zh.md": "# 仓库\n\n| 仓库 | 城市 |\n|---|---|\n| 一号 | 上海 |\n| 二号 | 上海 |\n| 三号 | 北京 |\n",
    "hr/contractors.csv": "Contractor,Site\nAnn,Leeds\nBo,Leeds\nCy,York\n",
    "pricing.md": service("Pricing", "works out prices"),
    "quote.md": service("Quote", "drafts offers for customers", "Pricing"),
    "basket.md": service("Basket", "holds shopping baskets", "Pricing"),
    "checkout.md": service("Checkout", "takes payment", "Basket"),
    "avatar.md": service("Avatar", "stores profile pictures"),
    "gallery.md": service("Gallery", "stores product pictures"),
    "hr/payroll.md": service("Payroll", "stores pictures of payslips"),
}


@pytest.mark.parametrize(
    ("question", "opening"),
    [
        ("How many suppliers are in Norway?", "400 of the table's 800 rows have Country Norway."),
        (
            "how many suppliers are based in spain or poland",
            "400 of the table's 800 rows have Country Spain or Poland.",
        ),
        ("How many suppliers are not in Spain?", "600 of the table's 800 rows have Country other than Spain."),
        ("How many suppliers are there?", "The table has 800 rows."),
        ("How many suppliers have a spend over $1,790?", "10 of the table's 800 rows have Spend above 1790."),
        ("How many countries are the suppliers in?", "Different values of Country: **3**."),
        ("What is the total spend in Poland?", r"Sum of Spend: **\$280300.00**."),
        ("What is the average spend of suppliers in Spain?", r"Average of Spend: **\$1400.50**."),
        ("Which supplier has the highest spend?", r"Highest Spend: **\$1799.50**."),
        ("How many invoices are there?", "The table has 4 rows."),
        ("How many invoices are over 200?", "2 of the table's 4 rows have Amount above 200."),
        ("How many invoices are not over 100?", "2 of the table's 4 rows have Amount of at most 100."),
        ("How many invoices are not paid by Hooli?", "1 of the table's 4 rows"),
        ("What is the total amount of paid invoices?", "Sum of Amount: **600**."),
        ("Which customer has the lowest total amount?", "| Customer | Sum of Amount |\n| --- | --- |\n| Hooli | 350 |"),
        ("How many guests are in O'Fallon?", "2 of the table's 3 rows"),
        ("上海有多少个仓库？", "该表 3 行中有 2 行的城市为 上海。"),
    ],
)
def test_a_figure_is_worked_out_over_the_whole_table_and_its_rows_are_shown(ask, question, opening):
    answer = ask(question)
    assert answer.answer.startswith(opening)
    assert "\n| --- |" in answer.answer


def test_a_count_says_how_many_rows_it_leaves_out_and_a_filter_shows_them_all(ask):
    assert ask("How many suppliers are in Norway?").answer.endswith("and 380 more")
    listed = ask("Which suppliers are in Poland?").answer
    assert (listed.count("| Poland |"), "Spain" in listed) == (200, False)
    assert "| Norway | 400 |\n| Poland | 200 |" in ask("How many suppliers per country?").answer


@pytest.mark.parametrize(
    "question",
    [
        "How many suppliers are in Sweden?",
        "How many invoices are over 1k?",
        "How many days does a senior get?",
        "What is the total size of the disks?",
    ],
)
def test_no_figure_is_made_up_for_an_unknown_value_a_single_cell_or_mixed_units(ask, question):
    assert ask(question).route == "search"


def test_every_table_that_fits_gives_its_own_figure_under_its_heading(ask):
    text = ask("How many Linux hosts are there?").answer
    assert "**Servers › Live**\n\n2 of" in text and "**Servers › Test**\n\n1 of" in text


def test_what_is_not_deprecated_leaves_out_what_is(build_wiki):
    files = {"old.md": service("Old", "sleeps") + "\nOld Service is deprecated.\n", "new.md": service("New", "runs")}
    assert named(build_wiki(files).wiki().ask("Which services are not deprecated?")) == {"new"}


def test_a_count_uses_only_what_the_caller_may_see(ask):
    question = "How many contractors are in Leeds?"
    assert ask(question, principals=["group:hr"]).answer.startswith("2 of")
    assert "2 of" not in (ask(question, principals=["user:someone"]).answer or "")


def named(answer):
    return {cited.path.removesuffix(".md") for cited in answer.citations}


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Which backend services do not depend on the Pricing Service?", {"avatar", "gallery"}),
        ("Which backend services don't directly depend on the Pricing Service?", {"avatar", "gallery", "checkout"}),
        ("What depends on the Pricing Service, except the Basket Service?", {"quote", "checkout"}),
        ("Apart from Quote Service and Checkout Service, what depends on the Pricing Service?", {"basket"}),
        (
            "List the backend services other than Pricing Service, Quote Service and Basket Service",
            {"avatar", "gallery", "checkout"},
        ),
        ("除了 Basket Service 之外，谁直接依赖 Pricing Service？", {"quote"}),
        ("Which services store pictures?", {"avatar", "gallery"}),
    ],
)
def test_a_set_has_just_the_members_that_were_asked_for(ask, question, expected):
    assert named(ask(question, principals=["user:someone"])) == expected
