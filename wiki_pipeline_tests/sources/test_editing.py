import pytest

from wiki_pipeline import NotFound, WikiError
from wiki_pipeline.sources.editing import Changed, SourceEditor
from wiki_pipeline_tests.services import s3_server
from wiki_pipeline_tests.wikis import Project


def test_a_failed_write_leaves_the_file_as_it_was_and_a_good_one_keeps_its_mode(build_wiki, monkeypatch):
    project = build_wiki({"a.md": "# One\n"})
    file, editor = project.source / "a.md", SourceEditor(project.wiki().view())
    file.chmod(0o600)
    revision = editor.write("a.md", b"# Two\n", ["*"])
    assert file.stat().st_mode & 0o777 == 0o600

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(WikiError, match="No space left"):
        editor.write("a.md", b"# Three\n", [revision])
    assert (list(project.source.iterdir()), file.read_text()) == ([file], "# Two\n")


def test_a_picture_is_hidden_with_the_documents_that_show_it(build_wiki):
    hidden = "---\nprincipals: [group:hr]\n---\n# Plan\n\n![Chart](chart.png) ![Logo](logo.png)\n"
    files = {"plan.md": hidden, "a.md": "# One\n\n![Logo](logo.png)\n", "chart.png": b"1", "logo.png": b"2"}
    editor = SourceEditor(build_wiki(files).wiki(principals="user:writers").view())
    assert editor.read("logo.png").data == b"2"
    with pytest.raises(NotFound):
        editor.read("chart.png")


@pytest.mark.slow
def test_a_bucket_is_edited_and_a_writer_on_another_machine_loses_nothing(tmp_path, monkeypatch):
    import boto3
    from s3fs import S3FileSystem

    with s3_server() as environment:
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        S3FileSystem.clear_instance_cache()
        bucket = boto3.client("s3")
        bucket.create_bucket(Bucket="docs")
        bucket.put_object(Bucket="docs", Key="kb/a.md", Body="# One\n")
        project = Project(tmp_path, settings='[[sources]]\nurl = "s3://docs/kb"\n')
        project.build()
        editor = SourceEditor(project.wiki(principals="user:writers").view())

        first = editor.write("new/b.md", b"# Two\n")
        second = editor.write("new/b.md", b"# Three\n", [first])
        project.build()
        assert project.column("select title from documents order by path") == ["One", "Three"]
        editor.delete("new/b.md", [second])
        with pytest.raises(NotFound):
            editor.read("new/b.md")

        save = SourceEditor._save

        def overtaken(self, path, *arguments):
            bucket.put_object(Bucket="docs", Key=f"kb/{path}", Body="# Theirs\n")
            save(self, path, *arguments)

        monkeypatch.setattr(SourceEditor, "_save", overtaken)
        for path, replacing in (("a.md", [editor.read("a.md").revision]), ("c.md", None)):
            with pytest.raises(Changed):
                editor.write(path, b"# Ours\n", replacing)
            assert editor.read(path).data == b"# Theirs\n"
