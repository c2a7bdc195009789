"""`wiki serve` and `wiki token`."""

import json

import click

from wiki_pipeline.cli.options import show, wiki, with_home
from wiki_pipeline.errors import WikiError


@wiki.command()
@click.option("--port", type=click.IntRange(0, 65535), help="0 takes a free one. Default: serve.port, 8000.")
@click.option("--host", help="Any address but loopback needs tokens or a proxy. Default: serve.host.")
@with_home
def serve(port: int | None, host: str | None, home: str | None, as_json: bool) -> None:
    """Serve the site and the HTTP API. New versions appear with no restart."""
    import signal
    import socket

    # An ignored signal is inherited, and uvicorn sets its own handler only after the address is printed.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)

    import uvicorn

    from wiki_pipeline.api import Wiki
    from wiki_pipeline.serve.app import create_app
    from wiki_pipeline.serve.callers import who_is_operator

    opened = Wiki(home)
    settings = opened.home.settings.serve
    host, port = host or settings.host, settings.port if port is None else port
    app = create_app(opened.path, host)
    opened.view()
    family, shown = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise WikiError(f"Cannot listen on {shown}:{port}: {error.strerror}. Try another --port.") from None
    # Accepted sockets inherit this. Without it each small reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    url = f"http://{shown}:{listener.getsockname()[1]}"
    operator = who_is_operator(settings, host)
    show({"url": url, "operator": operator}, as_json, lambda _: f"The wiki is at {url}   (Ctrl-C stops it)\n{operator}")
    # The guard must see the real peer, whatever the headers say.
    config = uvicorn.Config(app, log_level="warning", proxy_headers=False, server_header=False, ws="none")
    uvicorn.Server(config).run([listener])


@wiki.command()
@click.argument("name")
@click.option("--principal", "principals", multiple=True, help="Such as group:hr. Repeatable.")
@click.option(
    "--role",
    type=click.Choice(["reader", "reviewer", "editor", "operator"]),
    default="reader",
    show_default=True,
    help="Each may do all that those before it may.",
)
@with_home
def token(name: str, principals: tuple[str, ...], role: str, home: str | None, as_json: bool) -> None:
    """Make a token for NAME, and the lines for wiki.toml that accept it. Nothing is stored."""
    import secrets

    from wiki_pipeline.serve.callers import digest

    secret = secrets.token_urlsafe(32)
    fields = {"name": name, "sha256": digest(secret), "principals": principals, "role": role}
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in fields.items()]
    made = {"token": secret, "settings": "\n".join(["[[serve.tokens]]", *lines, ""])}
    told = f"Give this token to {name}. It is not shown again:\n\n{secret}\n\nAdd this to wiki.toml:\n\n"
    show(made, as_json, lambda _: told + made["settings"])
