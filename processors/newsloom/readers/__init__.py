"""Files and Kafka payloads in, checked articles and retractions out."""

from newsloom.readers.reader import Reader, encode_record

__all__ = ["Reader", "encode_record"]
