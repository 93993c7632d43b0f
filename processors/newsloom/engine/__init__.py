"""Levels, identities and lifecycle, the clock, and state rows."""
