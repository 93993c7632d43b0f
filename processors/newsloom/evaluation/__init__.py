"""Scores, baselines, tuning, and the tools for building a labelled corpus."""
