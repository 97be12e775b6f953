"""Which IP addresses a fetch may connect to."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from crawlers.errors import FieldmarkError
from crawlers.sources.address import Address
from crawlers.sources.errors import FetchError

SETTING = "FIELDMARK_PRIVATE_HOSTS"

_GLOBAL_UNICAST = IPv6Network("2000::/3")
_CARRY_IPV4 = (IPv6Network("::ffff:0:0/96"), IPv6Network("64:ff9b::/96"))  # IPv4-mapped, NAT64
# `is_global` lets these through, in some or all versions of Python.
_NOT_PUBLIC = (
    IPv4Network("168.63.129.16/32"),  # Azure's service for its own machines
    IPv4Network("192.0.0.0/24"),  # protocol assignments
    IPv4Network("192.88.99.0/24"),  # 6to4 relays
    IPv4Network("224.0.0.0/4"),  # multicast
    IPv6Network("2001::/23"),  # protocol assignments, Teredo among them
    IPv6Network("2002::/16"),  # 6to4
    IPv6Network("3fff::/20"),  # documentation
)


def is_public(ip: str) -> bool:
    """Tell whether an IP address is on the public internet."""
    address = _destination(ip)
    if address.version == 6 and address not in _GLOBAL_UNICAST:
        return False
    return address.is_global and not any(address in network for network in _NOT_PUBLIC)


def _destination(ip: str) -> IPv4Address | IPv6Address:
    """Return the address at which packets for `ip` end up."""
    address = ip_address(ip)
    if any(address in network for network in _CARRY_IPV4):
        return IPv4Address(address.packed[-4:])
    return address


@dataclass(frozen=True, slots=True)
class _Allowance:
    """One entry of the setting: a host name or a network, on one port or on all."""

    place: str | IPv4Network | IPv6Network
    port: int | None = None

    def covers(self, name: str, port: int, ip: str) -> bool:
        if self.port not in (None, port):
            return False
        if isinstance(self.place, str):
            return name == self.place
        return _destination(ip) in self.place or ip_address(ip) in self.place


class Guard:
    """Permits public addresses, and the private ones that an administrator listed."""

    def __init__(self, private_hosts: Sequence[str]) -> None:
        self._allowances = [_read_allowance(entry.strip()) for entry in private_hosts if entry.strip()]

    def permitted(self, name: str, port: int, ips: Sequence[str]) -> list[str]:
        """Return those of a host's IP addresses that may be connected to, or raise FetchError if there is none."""
        permitted = [ip for ip in ips if is_public(ip) or self.is_listed(name, port, ip)]
        if not permitted:
            entry = f"[{name}]:{port}" if ":" in name else f"{name}:{port}"
            raise FetchError(
                "private",
                f"{name} is not on the public internet; to allow it, add {entry} to {SETTING} and restart Fieldmark.",
            )
        return permitted

    def is_listed(self, name: str, port: int, ip: str) -> bool:
        return any(allowance.covers(name, port, ip) for allowance in self._allowances)


def _read_allowance(entry: str) -> _Allowance:
    with suppress(ValueError):
        return _Allowance(ip_network(entry, strict=False))
    address = _read_host(entry)
    names_port = ":" in entry and entry.rpartition(":")[2].isdigit()
    port = address.port if names_port else None
    with suppress(ValueError):
        return _Allowance(ip_network(address.name), port)
    return _Allowance(address.name.rstrip("."), port)


def _read_host(entry: str) -> Address:
    if not set(entry) & set("/@?#"):
        with suppress(FetchError):
            return Address.parse(f"http://{entry}")
    raise FieldmarkError(
        f'{SETTING} holds "{entry.rpartition("@")[2]}", which is not a host or a network; '
        "write entries like intranet.example, localhost:8080 or 10.0.0.0/8."
    )
