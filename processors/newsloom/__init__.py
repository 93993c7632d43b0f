"""newsloom turns news articles into events and topics."""
