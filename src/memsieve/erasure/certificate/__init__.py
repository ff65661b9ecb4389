"""Signed erasure certificates, their receipts and their ledger."""
