"""Whose DKIM signature passed on a mail that SES took in. SES's verdict says only that some signature did."""

import re
from contextlib import suppress

from subsentry.reading.document import Unreadable
from subsentry.reading.formats.detect import head_of
from subsentry.reading.mail.addresses import parse_sender
from subsentry.reading.mail.mime import parse_mail
from subsentry.text.domains import domain_of

PASSED = re.compile(r"(?i);\s*dkim=pass\b[^;]*?\bheader\.[di]=(?:[^\s;@]*@)?([\w.-]+)")
SIGNED = re.compile(r"(?i)(?:^|;)\s*d\s*=\s*([\w.-]+)")


def signer_of(raw: bytes) -> str:
    """Return the registrable domain that signed a mail which passed DKIM: the sender's own, if that is proven.

    SES writes its results at the top, so only the first such field is believed. Without it there is no telling which
    signature passed, and all must be the sender's.
    """
    with suppress(Unreadable):
        mail = parse_mail(head_of(raw) + b"\n\n.")
        own, results = domain_of(parse_sender(mail.header("from")).address), mail.header("authentication-results")
        if results.startswith("amazonses.com"):
            passed = list(map(domain_of, PASSED.findall(results)))
            return own if own in passed else next(iter(passed), "")
        signed = (domain_of(d) for field in mail.headers.get("dkim-signature", ()) for d in SIGNED.findall(field))
        return next((domain for domain in signed if domain != own), own)
    return ""
