"""Calls to a team's server over its REST routes."""
