"""Bytes to text, where the declared charset is only a hint: it is often missing, outdated or wrong."""

import codecs
import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from itertools import islice

BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
ALIASES = {"windows-31j": "cp932", "windows-874": "cp874", "windows-949": "cp949", "sjis-win": "cp932"}
# Mail programs write the name of the old standard and the characters of its larger successor.
SUPERSETS = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "tis-620": "cp874",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "cp950",
    "shift_jis": "cp932",
    "euc_jp": "euc_jis_2004",
    "euc_kr": "cp949",
}
# Python also has codecs that are no charsets, such as `zlib` and `punycode`.
CHARSET = re.compile(r"utf-(?:7|8|16)|cp\d|iso|gb|big5|shift_jis|euc_|koi8|mac-|hz")
SEVEN_BIT = frozenset({"utf-7", "hz", "iso2022_kr"})
JIS_ESCAPE = re.compile(rb"\x1b(?:\$[B@]|\(I)")
HIGH_BYTE = re.compile(rb"[\x80-\xff]")
# The second byte of a character may be in ASCII.
FOREIGN_WORD = re.compile(rb"[\x80-\xff](?:[\x80-\xff]|(?<=[\x80-\xff])[0-~])*+")
NOT_ASCII = re.compile(r"[^\x00-\x7f]+")

# What a program declares when nobody chose.
DEFAULTS = frozenset({"utf-8", "cp1252"})
MAC, MOSTLY = "mac-roman", 0.9
# Western words have an accent here and there; Cyrillic words are outside ASCII from end to end.
RUN_LENGTHS = {"cp1252": range(1, 4), MAC: range(1, 3), "cp1251": range(3, 40), "koi8-r": range(3, 40)}
SAMPLE_WORDS, SAMPLE_BYTES = 100, 1000
ENOUGH_BYTES = 24
# How much likelier another charset must look before it overrules the declared one.
BENEFIT_OF_THE_DOUBT = 0.3


def decode(data: bytes, label: str | None = None) -> str:
    """Never fails: a byte that fits nowhere becomes U+FFFD."""
    for mark, marked in BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return data.decode(marked, "replace")
    declared = _codec(label) if label else None
    if b"\x1b" in data and JIS_ESCAPE.search(data) and data.isascii():
        return _decode_jis(data)
    if declared and declared.startswith("utf-16"):
        if b"\0" in data:
            return data.decode(declared, "replace")
        declared = None
    if declared in SEVEN_BIT and data.isascii():
        return data.decode(declared, "replace").encode(errors="replace").decode()
    try:
        # Hardly any other text is valid UTF-8 by chance.
        return data.decode()
    except UnicodeDecodeError:
        return data.decode(_likeliest(data, declared), "replace")


@lru_cache(maxsize=128)
def _codec(label: str) -> str | None:
    label = label.strip("\"' ").lower().removeprefix("x-").removesuffix("-i")
    try:
        name = codecs.lookup(ALIASES.get(label, label)).name
    except (LookupError, ValueError):
        return None
    name = SUPERSETS.get(name, name)
    return name if CHARSET.match(name) else None


def _decode_jis(data: bytes) -> str:
    try:
        return data.decode("iso2022_jp_ext")
    except UnicodeDecodeError:
        # Windows adds ① and ㈱ to the old character set. The 2004 set has them in the same places.
        return data.replace(b"\x1b$B", b"\x1b$(Q").decode("iso2022_jp_2004", "replace")


def _likeliest(data: bytes, declared: str | None) -> str:
    sample = b" ".join(word[0] for word in islice(FOREIGN_WORD.finditer(data), SAMPLE_WORDS))[:SAMPLE_BYTES]
    if _is_damaged_utf8(sample):
        return "utf-8"
    common = _common_characters()
    if declared and declared not in DEFAULTS and declared not in SEVEN_BIT:
        too_short_to_doubt = len(HIGH_BYTE.findall(sample)) < ENOUGH_BYTES
        if (
            declared not in common
            or declared == MAC
            or (too_short_to_doubt and "\ufffd" not in sample.decode(declared, "replace"))
        ):
            return declared
    if declared in common and _familiarity(sample, declared) + BENEFIT_OF_THE_DOUBT > 1:
        return declared  # No other could overrule it.
    scores = {codec: _familiarity(sample, codec) + BENEFIT_OF_THE_DOUBT * (codec == declared) for codec in common}
    mac, best = scores.pop(MAC), max(scores, key=scores.__getitem__)
    # Japanese also looks like a Mac's accents, so only Windows may be outdone where it half fits.
    return MAC if mac >= MOSTLY and mac > scores[best] * (1 if best == "cp1252" else 2) else best


def _is_damaged_utf8(sample: bytes) -> bool:
    letters = "".join(NOT_ASCII.findall(sample.decode(errors="replace")))
    return len(letters) > 2 and letters.count("\ufffd") * 3 <= len(letters)


def _familiarity(sample: bytes, codec: str) -> float:
    """The share of everyday characters among those outside ASCII. The wrong charset gives rare ones."""
    runs = NOT_ASCII.findall(sample.decode(codec, "replace"))
    words = [run for run in runs if codec not in RUN_LENGTHS or len(run) in RUN_LENGTHS[codec]]
    common = _common_characters()[codec]
    return sum(map(common.__contains__, "".join(words))) / max(1, sum(map(len, runs)))


@cache
def _common_characters() -> dict[str, frozenset[str]]:
    table = tomllib.loads((files(__package__) / "data/charsets.toml").read_text("utf-8"))
    return {codec: frozenset(letters) for codec, letters in table.items()}
