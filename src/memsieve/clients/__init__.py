"""Connects agent clients to Memsieve by editing their own config files."""

from memsieve.clients.connect import Connection, Request, connect
from memsieve.clients.inspection import connected_clients

__all__ = ["Connection", "Request", "connect", "connected_clients"]
