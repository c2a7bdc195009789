"""Links as site generators write them."""

import pytest

from wiki_pipeline_tests.wikis import Project

SITE = '[linking]\nsite_urls = ["https://docs.example.org/manual/"]\n'
KILN = (
    "---\npermalink: /ovens/\nredirect_from:\n  - /old/furnace/\naliases: [/hugo/stove]\n---\n"
    "# Kiln\n\nIt fires reports.\n\n## Cooling down\n\nWait a day.\n"
)
FILES = {"site/tools/kiln.md": KILN, "site/moved.md": "---\ntitle: Moved\nredirect_to: /ovens/\n---\n"}
TARGETS = [
    "/tools/kiln.html",
    "/manual/tools/kiln/",
    "/ovens/",
    "/old/furnace",
    "/hugo/stove/",
    "/moved/",
    '{% page "/ovens/" %}',
    '{%page\n"old/furnace/" %}',
    "{% link tools/kiln.md %}",
    "{{ site.baseurl }}/ovens/",
    "{{site.baseurl}}{% link tools/kiln.md %}",
    "{{ '/ovens/' | relative_url }}",
    "https://docs.example.org/manual/ovens/",
    "http://DOCS.example.org/manual/tools/kiln.html?from=mail",
]
LINKED = "SELECT path FROM relations JOIN claims USING (claim_id) WHERE predicate = 'see_also'"


def guide(number, text):
    return {f"site/guides/{number}.md": f"# Guide {number}\n\n{text}\n"}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("site"), FILES, SITE)
    for number, target in enumerate(TARGETS):
        project.write(guide(number, f"Read [the steps]({target}) first."))
    project.write(guide("ref", 'Read [the steps][s] first.\n\n[s]: {% page "/ovens/#cooling-down" %}'))
    others = ["https://docs.example.org/manual/gone/", "https://docs.example.org/manuals/ovens/"]
    project.build(guide("out", " ".join(f"[Elsewhere]({url})" for url in others)))
    return project


@pytest.mark.parametrize("number", range(len(TARGETS)), ids=TARGETS)
def test_a_link_becomes_a_link_to_the_page_and_a_relation(site, number):
    assert "[the steps](Kiln.md)" in site.wiki().page(f"Guide {number}").markdown
    assert f"site/guides/{number}.md" in site.column(LINKED)


def test_a_source_may_carry_the_suffix_of_its_output(tmp_path):
    files = {"tools/kiln.html.md": KILN, "start.html.md": "# Start\n\n[One](/tools/kiln.html), [two](tools/kiln/).\n"}
    project = Project(tmp_path, files)
    project.build()
    assert "[One](Kiln.md), [two](Kiln.md)" in project.wiki().page("Start").markdown


def test_a_link_by_reference_may_be_a_tag(site):
    assert "[the steps](Kiln.md#cooling-down)" in site.wiki().page("Guide ref").markdown
    assert "site/guides/ref.md" in site.column(LINKED)


def test_an_address_that_fits_no_document_stays_as_it_was_written(site):
    page = site.wiki().page("Guide out").markdown
    assert "(https://docs.example.org/manual/gone/)" in page and "(https://docs.example.org/manuals/ovens/)" in page


def test_pages_follow_the_setting_and_the_front_matter_from_build_to_build(tmp_path):
    url = "https://docs.example.org/manual/ovens/"
    project = Project(tmp_path, FILES | guide(1, f"Read [the steps]({url})."))
    page = project.home / "pages" / "en" / "Guide-1.md"
    project.build()
    assert url in page.read_text()
    project.configure(SITE)
    project.build()
    assert "[the steps](Kiln.md)" in page.read_text()
    project.build({"site/tools/kiln.md": KILN.replace("/ovens/", "/hearths/")})
    assert url in page.read_text()


def test_a_hidden_page_lends_no_address_and_redirects_in_a_circle_end(tmp_path):
    files = {
        "hr/pay.md": "---\npermalink: /money/\nvisibility: restricted\nprincipals: [hr]\n---\n# Payroll\n\nIt pays.\n",
        "a.md": "---\nredirect_to: /b/\n---\n",
        "b.md": "---\nredirect_to: /a/\n---\n",
    }
    links = "See [money](/money/), [a](/a/) and [it](https://docs.example.org/manual/ovens/)."
    project = Project(tmp_path, FILES | files | guide(1, links), SITE)
    project.build()
    assert "Payroll" in project.wiki().page("Guide 1").markdown
    outside = project.wiki(principals=["sales"]).page("Guide 1").markdown
    assert "Payroll" not in outside and "[it](Kiln.md)" in outside
