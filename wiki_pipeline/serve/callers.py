"""Who is calling: the one place that turns a request into a name, principals and a role."""

import hashlib
import hmac
import os
from collections.abc import Iterable
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import get_args
from urllib.parse import unquote

from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection

from wiki_pipeline.errors import WikiError
from wiki_pipeline.serve.sessions import Sessions
from wiki_pipeline.settings.serve import Proxy, Role, ServeSettings, Token

COOKIE = "wiki_token"
#: What signing out leaves in the cookie. With no cookie at all, a browser on this machine would be the operator.
SIGNED_OUT = "signed-out"
ROLES: tuple[Role, ...] = get_args(Role)

_SHORTEST_TOKEN = 16
_RELAY_HEADERS = ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-real-ip")


@dataclass(frozen=True)
class Caller:
    #: The author of their decisions. None for an anonymous caller, and for the operator at their own machine.
    name: str | None = None
    #: None for an operator, who sees everything; empty for an anonymous caller.
    principals: tuple[str, ...] | None = ()
    role: Role = "reader"

    @property
    def is_anonymous(self) -> bool:
        return self.principals == ()

    def may(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)

    @property
    def undoes_only_own(self) -> bool:
        return not self.may("editor")


def identify(request: HTTPConnection, settings: ServeSettings, host: str, sessions: Sessions | None = None) -> Caller:
    """`host` is the address that the server listens on."""
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    bearer = secret.strip() if scheme.lower() == "bearer" else None
    if bearer and (holder := holder_of(bearer, settings)):
        return holder
    if settings.proxy and (vouched := _vouched_for(request, settings.proxy)):
        return vouched
    if bearer is not None:
        raise HTTPException(401, "This token is not known.", {"WWW-Authenticate": "Bearer"})
    cookie = request.cookies.get(COOKIE)
    # Without tokens nobody could sign in again, so having signed out counts only while there are some.
    if cookie is not None and (cookie != SIGNED_OUT or settings.tokens):
        return _signed_in(unquote(cookie), settings, sessions) or Caller()
    if _has_local_operator(settings, host) and is_local(request, settings):
        # A page elsewhere can point its own name at 127.0.0.1, but the browser still sends that name.
        if not is_loopback(request.url.hostname or ""):
            raise HTTPException(421, "This wiki answers only as localhost. See `serve.local_operator`.")
        return Caller(None, None, "operator")
    return Caller()


def holder_of(secret: str, settings: ServeSettings) -> Caller | None:
    return _holder(digest(secret), settings)


def who_is_operator(settings: ServeSettings, host: str) -> str:
    """In words, for whoever starts the server."""
    who = [f"the holder of the token {token.name}" for token in settings.tokens if token.role == "operator"]
    if settings.proxy:
        who += [f"{name} at the proxy" for name, role in settings.proxy.roles.items() if role == "operator"]
    advice = ""
    if _has_local_operator(settings, host):
        who.append("any caller on this machine with no token" + ", unless they signed out" * bool(settings.tokens))
        advice = " Set serve.local_operator = false if others use this machine." * bool(settings.tokens)
    return f"The operator, who sees everything, is {' or '.join(who)}.{advice}" if who else "No caller is the operator."


def has_reviewers(settings: ServeSettings, host: str) -> bool:
    """Whether any caller could decide something."""
    roles = [*(token.role for token in settings.tokens), *(settings.proxy.roles.values() if settings.proxy else ())]
    return _has_local_operator(settings, host) or any(role != "reader" for role in roles)


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def check_can_listen(settings: ServeSettings, host: str) -> None:
    for token in settings.tokens:
        if not _digest_of(token):
            raise WikiError(
                f"The token of {token.name} is read from ${token.env}, "
                f"which must hold at least {_SHORTEST_TOKEN} characters."
            )
    if not (is_loopback(host) or settings.tokens or settings.proxy):
        raise WikiError(
            f"Other machines can reach {host or 'every address'}, so callers must be told apart. "
            "Add a token to wiki.toml (`wiki token NAME` makes one), or set [serve.proxy]."
        )


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host.lower().rstrip(".") == "localhost"


def is_local(request: HTTPConnection, settings: ServeSettings) -> bool:
    """Whether it comes from this machine, and not through a proxy on it."""
    relayed = settings.proxy or any(name in request.headers for name in _RELAY_HEADERS)
    return not relayed and is_loopback(_peer(request))


def origin_address(request: HTTPConnection, settings: ServeSettings) -> str:
    """The caller's address: behind the trusted proxy, the one that the proxy saw."""
    if settings.proxy and _is_from(settings.proxy, request):
        return request.headers.get("x-forwarded-for", "").rpartition(",")[2].strip() or _peer(request)
    return _peer(request)


def _has_local_operator(settings: ServeSettings, host: str) -> bool:
    return settings.local_operator and is_loopback(host) and not settings.proxy


def _signed_in(cookie: str, settings: ServeSettings, sessions: Sessions | None) -> Caller | None:
    known = filter(None, map(_digest_of, settings.tokens))
    # A program may send its token as the cookie, and so does a browser that signed in before there were sessions.
    return _holder((sessions and sessions.token_of(cookie, known)) or digest(cookie), settings)


def _holder(token_digest: str, settings: ServeSettings) -> Caller | None:
    for token in settings.tokens:
        if (known := _digest_of(token)) and hmac.compare_digest(token_digest, known):
            return _known(token.name, token.principals, token.role)
    return None


def _vouched_for(request: HTTPConnection, proxy: Proxy) -> Caller | None:
    name = _header(request, proxy.user_header)
    if not name or not _is_from(proxy, request):
        return None
    listed = _header(request, proxy.groups_header).split(",") if proxy.groups_header else []
    groups = [f"group:{group.strip().removeprefix('group:')}" for group in listed if group.strip()]
    roles: list[Role] = [proxy.roles.get(principal, "reader") for principal in (f"user:{name}", *groups)]
    return _known(name, groups, max(roles, key=ROLES.index))


def _header(request: HTTPConnection, name: str) -> str:
    """The last value, which is the proxy's if it appends. Proxies send names in UTF-8."""
    values = request.headers.getlist(name)
    return values[-1].encode("latin-1").decode(errors="replace").strip() if values else ""


def _known(name: str, principals: Iterable[str], role: Role) -> Caller:
    return Caller(name, None if role == "operator" else (f"user:{name}", *principals), role)


def _digest_of(token: Token) -> str | None:
    if token.sha256:
        return token.sha256.lower()
    secret = os.environ.get(token.env or "", "").strip()
    return digest(secret) if len(secret) >= _SHORTEST_TOKEN else None


def _is_from(proxy: Proxy, request: HTTPConnection) -> bool:
    peer = _address(_peer(request))
    return peer is not None and any(peer in ip_network(listed, strict=False) for listed in proxy.addresses)


def _peer(request: HTTPConnection) -> str:
    return request.client.host if request.client else ""


def _address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address
