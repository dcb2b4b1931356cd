"""Make HTML safe to parse. The standard's algorithm takes time with the square of the tags left open."""

import re
from collections import Counter
from itertools import islice

from subsentry.reading.budget import Budget

TAG = re.compile(r"<(?P<end>/)?(?P<name>[a-zA-Z][^\s/<>]*+)(?P<attributes>[^<>]*+)>")
BLOCKS = frozenset(
    """
    address article aside blockquote body br caption center dd details div dl dt fieldset figcaption figure footer
    form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol p section summary table ul
    """.split()
)
# These hold no other tags, close themselves, or end the parser's search for an open tag.
HARMLESS = frozenset(
    "a area base br col head hr img input link meta p script style table tbody td th title tr wbr".split()
)
# Left open, each of these is repeated in every later paragraph, but only three that are alike.
REOPENED = frozenset("b big code em font i nobr s small strike strong tt u".split())
MAX_UNALIKE = 4
MAX_DEPTH = 1000
FEW_TAGS = 1500
# The cost of an HTML tag, relative to a tag of a Word document, which needs no tree.
TAG_WEIGHT = 4
MAX_ATTRIBUTES_LENGTH = 4000
ATTRIBUTE = re.compile(r"""[^\s=]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|\S*+))?""")
MAX_ATTRIBUTES = 50


def limit_nesting(html: str, budget: Budget) -> str:
    count = html.count("<")
    allowed = budget.take_tags(TAG_WEIGHT * count) // TAG_WEIGHT
    if allowed < count:
        html = html[: next(islice(re.finditer("<", html), allowed, None)).start()]
    is_small = count < FEW_TAGS and len(html) < FEW_TAGS * 100
    return html if is_small else TAG.sub(_Flattener().tag, html)


class _Flattener:
    """Drops tags nested beyond `MAX_DEPTH` and keeps their text, as a browser does."""

    def __init__(self) -> None:
        self._open = Counter[str]()
        self._dropped = Counter[str]()
        self._depth = 0

    def tag(self, tag: re.Match[str]) -> str:
        name = tag["name"].lower()
        if name in HARMLESS or (self._close(name) if tag["end"] else self._start(name)):
            is_piled = name in REOPENED and not tag["end"] and self._open[name] > MAX_UNALIKE
            return f"<{name}>" if is_piled else _shortened(tag)
        return "<br>" if name in BLOCKS else ""

    def _start(self, name: str) -> bool:
        if self._depth >= MAX_DEPTH:
            self._dropped[name] += 1
            return False
        self._open[name] += 1
        self._depth += 1
        return True

    def _close(self, name: str) -> bool:
        if self._dropped[name]:
            self._dropped[name] -= 1
            return False
        if self._open[name]:
            self._open[name] -= 1
            self._depth -= 1
        return True


def _shortened(tag: re.Match[str]) -> str:
    """Cut a very long tag to `MAX_ATTRIBUTES`, since the parser compares each attribute with all before it."""
    if len(tag["attributes"]) <= MAX_ATTRIBUTES_LENGTH:
        return tag[0]
    attributes = [match[0] for match in islice(ATTRIBUTE.finditer(tag["attributes"]), MAX_ATTRIBUTES + 1)]
    if len(attributes) <= MAX_ATTRIBUTES:
        return tag[0]
    return f"<{tag['end'] or ''}{tag['name']} {' '.join(attributes[:MAX_ATTRIBUTES])}>"
