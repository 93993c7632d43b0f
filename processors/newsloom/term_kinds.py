"""What sort of thing a term is in one article. A representative's term has the highest of its members'."""

# A LIKELY_NAME is a rare word that has a capital only where any word would, as at the start of a sentence.
PLAIN_WORD, NUMBER, LIKELY_NAME, NAME = range(4)
