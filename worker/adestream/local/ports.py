"""Loopback ports for servers that stop and start again."""

import random
import socket

HOST = "127.0.0.1"

# Below the range that systems hand to outgoing connections, so none takes a port while its server is down.
_CANDIDATES = range(20_000, 32_000)


def is_free(port: int) -> bool:
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        return False
    return True


def is_served(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def free_port() -> int:
    return next(port for port in random.SystemRandom().sample(_CANDIDATES, 200) if is_free(port))
