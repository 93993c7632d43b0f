"""Durable state: the journal, and its home on a local disk."""
