"""Stores a client's transcript as a session, with the few memories that it holds."""
