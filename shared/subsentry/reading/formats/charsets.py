"""Decode files that declare no charset. Mail declares its own, and the MIME parser decodes it."""

# What Windows, Excel and mail programs save in, for the languages that Subsentry reads. A wider choice misreads more.
LIKELY = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252", "gb18030", "big5hkscs", "cp932", "cp949"]
BY_COUNTRY = {"CN": "gb18030", "HK": "big5hkscs", "JP": "cp932", "KR": "cp949", "TW": "big5hkscs"}


def decode(data: bytes, country: str | None = None) -> str:
    """Decode a loose text or CSV file. A byte that does not fit becomes U+FFFD.

    A statement has too few words to tell its charset by, so the user's country stands in for them.
    """
    # Not charset-normalizer, which misreads some valid UTF-8, and takes the £ of a short list for Japanese.
    from chardet import detect

    usual = BY_COUNTRY.get(country or "", "cp1252")
    choice = [name for name in LIKELY if name != "cp1252" or name == usual]
    found = detect(data, max_bytes=len(data) + 1, include_encodings=choice, no_match_encoding=usual, compat_names=False)
    return data.decode(found["encoding"] or "utf-8", "replace")
