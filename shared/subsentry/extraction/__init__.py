"""From a document to findings: what it says was charged, will renew, or has been agreed."""

from subsentry.extraction.extractor import extract
from subsentry.extraction.screening import has_billing_word, looks_like_billing, subject_dismisses

PARSER_VERSION = 1

__all__ = ["PARSER_VERSION", "extract", "has_billing_word", "looks_like_billing", "subject_dismisses"]
