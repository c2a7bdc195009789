"""`wiki mcp`."""

from wiki_pipeline.cli.options import wiki, with_home, with_reader, with_version


@wiki.command()
@with_version
@with_reader
@with_home
def mcp(at: str | None, principals: tuple[str, ...] | None, home: str | None, as_json: bool) -> None:
    """Serve read-only tools to an agent, by the Model Context Protocol on standard input and output.

    Without --as, the agent sees everything. New versions appear with no restart.
    """
    from wiki_pipeline.api import Wiki
    from wiki_pipeline.serve.mcp.tools import create_server

    opened = Wiki(home, at=at, principals=principals)
    opened.log()  # a wrong home or version fails now, where a person sees it
    create_server(opened).run("stdio")
