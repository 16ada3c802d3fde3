"""Hands out loopback ports and address ranges that no other sandbox on this machine has.

A claim is a name in Linux's abstract socket namespace. It lasts until this process ends, however it ends.
"""

import ipaddress
import secrets
import socket

HOST = "127.0.0.1"
# Below the ephemeral range, so that no outgoing connection takes a port while its server restarts.
_PORTS = range(20000, 30000)


def claim_port() -> int:
    while True:
        port = secrets.choice(_PORTS)
        if is_free(port) and _claim(f"port-{port}"):
            return port


def claim_range() -> ipaddress.IPv4Network:
    """A range for Services. The API server dials a Service at its cluster IP, which must be this machine."""
    while True:
        network = ipaddress.IPv4Network(f"127.{64 + secrets.randbelow(64)}.{secrets.randbelow(256)}.0/24")
        if _claim(f"range-{network}"):
            return network


def is_free(port: int) -> bool:
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        return False
    return True


def _claim(name: str) -> bool:
    with socket.socket(socket.AF_UNIX) as claim:
        try:
            claim.bind(f"\0sluiceway-{name}")
        except OSError:
            return False
        claim.detach()
        return True
