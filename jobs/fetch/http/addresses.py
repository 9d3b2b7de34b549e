"""Where a link that came in a reply may lead."""

import re
import socket
from collections.abc import Callable
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

import httpx

from jobs.fetch.errors import SourceError

Resolver = Callable[[str], list[str]]

_NAT64 = IPv6Network("64:ff9b::/96")
_SECRET_NAME = re.compile(
    r"(?i)^(?:key|sig|auth)$|(?:(?:api|access)[-_]?key(?:id)?|token|secret|password|signature|credential)$"
)


def origin(url: httpx.URL) -> tuple[str, str, int]:
    return url.scheme, url.host, url.port or (443 if url.scheme == "https" else 80)


def resolve(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        # These carry an IPv4 address, which is where the packets end up.
        translated = IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else None
        if carried := address.ipv4_mapped or address.sixtofour or translated:
            return is_public(str(carried))
        if address.is_site_local or address.is_reserved:
            return False
    return address.is_global and not address.is_multicast


def public_address(url: httpx.URL, resolver: Resolver) -> str:
    """The address to connect to. The name is not resolved again, so a second answer cannot differ from this one."""
    if url.scheme not in ("http", "https") or not url.host:
        raise SourceError(f"a reply leads to {shown(url)}, which is no web address")
    try:
        addresses = resolver(url.raw_host.decode())
    except (OSError, UnicodeError) as error:
        raise SourceError(f"cannot find the host {url.host}: {error}") from None
    if not all(map(is_public, addresses)):
        raise SourceError(f"a reply leads to {url.host}, a private address that is not the source's own")
    return addresses[0]


def shown(url: httpx.URL) -> str:
    """Without a password, a signature or the like, so that it may be stored and printed."""
    pairs = url.query.split(b"&")
    kept = [pair for pair in pairs if not _SECRET_NAME.search(pair.partition(b"=")[0].decode())]
    return str(url.copy_with(userinfo=b"", query=b"&".join(kept) or None, fragment=None))
