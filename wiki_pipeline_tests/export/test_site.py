from urllib.parse import unquote, urlsplit

from lxml import html

SECRET = "---\nvisibility: confidential\nprincipals: [group:ops]\n---\n# zebra\n\nIt holds keys.\n"


def test_every_link_of_the_static_site_is_relative_and_leads_to_a_file_and_no_tag_shows(sample, tmp_path):
    sample.run("export", str(tmp_path), "--format", "site")
    files = list((tmp_path / "site").rglob("*.html"))
    assert {"index.html", "Auth-Service.html", "鉴权服务.html"} <= {file.name for file in files}
    for file in files:
        prose = "".join(html.parse(file).xpath("//article//text()[not(ancestor::code)]"))
        assert '">' not in prose and "TabItem" not in prose, file
        for link in set(map(urlsplit, html.parse(file).xpath("//@href|//@src|//@action"))):
            if link.path and not link.scheme:
                assert not link.path.startswith("/")
                assert (file.parent / unquote(link.path)).is_file(), (file, link)


def test_confidential_pages_are_exported_only_when_asked_for_and_do_not_linger(build_wiki, tmp_path):
    project = build_wiki({"a.md": "# relay\n\nIt sends mail.\n", "b.md": SECRET})
    project.run("export", str(tmp_path), "--format", "site", "--as", "group:ops")
    assert (tmp_path / "site/wiki/en/zebra.html").exists()
    (tmp_path / "site/CNAME").write_text("wiki.example.com")
    project.run("export", str(tmp_path), "--format", "site")
    assert not [file for file in tmp_path.rglob("*") if file.is_file() and b"zebra" in file.read_bytes()]
    assert (tmp_path / "site/CNAME").exists()
