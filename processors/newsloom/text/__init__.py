"""Words, terms, weights and languages."""
