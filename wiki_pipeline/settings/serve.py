"""The site and the HTTP API."""

import re
from ipaddress import ip_network
from typing import Annotated, Literal

from msgspec import Meta

from wiki_pipeline.settings.section import Section, doc

#: Each may do all that those before it may.
Role = Literal["reader", "reviewer", "editor", "operator"]

_ROLES = "A reviewer also decides, an editor also writes documents, and an operator also sees everything."


class Token(Section, frozen=True):
    name: Annotated[str, doc("Who holds it. Their decisions carry this name.", min_length=1)]
    sha256: Annotated[str | None, doc("The token's hash, as `wiki token` prints it.")] = None
    env: Annotated[str | None, doc("Or the environment variable that holds the token.")] = None
    principals: Annotated[tuple[str, ...], doc("What its holder is, besides `user:NAME`.")] = ()
    role: Annotated[Role, doc(_ROLES)] = "reader"

    def __post_init__(self) -> None:
        if (self.sha256 is None) == (self.env is None):
            raise ValueError("give either `sha256` or `env`")
        if self.sha256 is not None and not re.fullmatch("[0-9a-fA-F]{64}", self.sha256):
            raise ValueError("`sha256` takes the hash that `wiki token` prints, never the token")


class Proxy(Section, frozen=True):
    addresses: Annotated[
        tuple[str, ...], doc("The proxy's addresses or networks. Only their headers count.", min_length=1)
    ]
    user_header: Annotated[str, doc("Names the caller, who becomes `user:NAME`.")] = "X-Forwarded-User"
    groups_header: Annotated[
        str | None, doc("Lists their groups with commas; each becomes `group:NAME`. The proxy must set it.")
    ] = None
    roles: Annotated[dict[str, Role], doc("The role of each principal. Other callers are readers.")] = {}

    def __post_init__(self) -> None:
        for address in self.addresses:
            ip_network(address, strict=False)


class ServeSettings(Section, frozen=True):
    host: Annotated[str, doc("The address to listen on. Beyond loopback it needs tokens or a proxy.")] = "127.0.0.1"
    port: Annotated[int, doc("The port to listen on.", ge=0, le=65535)] = 8000
    local_operator: Annotated[
        bool,
        doc("On loopback, a caller with no token is the operator, unless they signed out. Turn it off behind a proxy."),
    ] = True
    tokens: tuple[Token, ...] = ()
    proxy: Proxy | None = None
    request_megabytes: Annotated[float, doc("The largest request of an editor. Other callers may send 1 MB.", gt=0)] = (
        256
    )
    requests_per_minute: Annotated[
        Annotated[int, Meta(ge=1)] | None,
        doc("For each caller. Unset: 6,000 from other machines, and no limit from this one."),
    ] = None
    session_days: Annotated[float, doc("How long a browser stays signed in.", gt=0, le=365)] = 30
