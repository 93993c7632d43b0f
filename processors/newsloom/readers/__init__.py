"""Files and Kafka payloads in, checked articles and retractions out."""

from newsloom.readers.limits import CAUSES
from newsloom.readers.reader import Reader
from newsloom.readers.record import ArticleRecord, encode_record

__all__ = ["CAUSES", "ArticleRecord", "Reader", "encode_record"]
