"""Similarity measures, the inverted index, the compact graph and representatives."""
