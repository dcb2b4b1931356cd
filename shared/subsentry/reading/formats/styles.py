"""The little of CSS that decides which text is seen, and where its lines break."""

import re
from collections.abc import Iterator
from functools import lru_cache

Style = dict[str, str]

COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->|@(?:import|charset)[^;{}]*;?", re.DOTALL)
BRACE = re.compile(r"([{}])")
# `.name`, `#name`, `div.name` or `div[class=name]`. Longer selectors mostly single out one mail program.
SIMPLE_SELECTOR = re.compile(r"""(\w*)\*?(?:([.#][\w-]+)|\[class~?=["']?([\w-]+)["']?\])""")
ZERO = re.compile(r"0+(?:\.0+)?(?:px|pt|em|%)?")
PROPERTIES = frozenset(
    {"display", "visibility", "opacity", "height", "max-height", "overflow", "float", "flex-direction"}
    | {"text-decoration", "text-decoration-line", "vertical-align", "white-space"}
)
IMPORTANT = "!important"
# Far more than any mail or saved page has.
MAX_CSS_LENGTH, MAX_VALUE_LENGTH, MAX_CLASSES = 3_000_000, 200, 100
DISPLAYS = {"block": "block", "flex": "flex", "table-row": "row", "table-cell": "cell"}


class StyleSheet:
    def __init__(self, css: str) -> None:
        self._rules: dict[str, list[tuple[int, str]]] = {}
        self._looks: dict[tuple[str, str, str, str], str | None] = {}
        for order, (selectors, declarations) in enumerate(_unconditional_rules(css)):
            if kept := ";".join(f"{name}:{value}" for name, value in _parse(declarations).items()):
                for selector in selectors.split(","):
                    if match := SIMPLE_SELECTOR.fullmatch(selector.strip()):
                        key = match[1].lower() + (match[2] or f".{match[3]}")
                        # The last few decide; a sheet that repeats itself must not slow every element.
                        self._rules[key] = [*self._rules.get(key, ())[-8:], (order, kept)]

    def look(self, tag: str, attributes: dict[str, str | None]) -> str | None:
        """Return `hidden`, `raised`, `pre`, `right`, `block`, `flex`, `row` or `cell`; None if no style matters."""
        if "hidden" in attributes:
            return "hidden"
        inline = attributes.get("style") or ""
        if not self._rules or not ("class" in attributes or "id" in attributes):
            return _look(inline) if inline else None
        key = (tag, attributes.get("class") or "", attributes.get("id") or "", inline)
        if key not in self._looks:
            names = [f".{name}" for name in key[1].split(maxsplit=MAX_CLASSES)] + [f"#{key[2]}"]
            rules = sorted(rule for name in names for each in (name, tag + name) for rule in self._rules.get(each, ()))
            self._looks[key] = _look(";".join([*(declarations for _, declarations in rules), inline]))
        return self._looks[key]


def _unconditional_rules(css: str) -> Iterator[tuple[str, str]]:
    """Yield each rule's selectors and declarations, skipping `@media` rules, which are for phones or print."""
    depth = 0
    selectors = before = ""
    for piece in BRACE.split(COMMENT.sub("", css[:MAX_CSS_LENGTH])):
        if piece == "{":
            selectors = before if depth == 0 else "@"
            depth += 1
        elif piece == "}" and depth:
            depth -= 1
            if depth == 0 and "@" not in selectors:
                yield selectors, before
        before = piece


def _parse(declarations: str) -> Style:
    style: Style = {}
    for declaration in declarations[:MAX_CSS_LENGTH].lower().split(";"):
        name, _, value = declaration.partition(":")
        name = name.strip()
        if name in PROPERTIES and (IMPORTANT in value or IMPORTANT not in style.get(name, "")):
            style[name] = value.lstrip()[:MAX_VALUE_LENGTH]
    return style


@lru_cache(maxsize=4096)
def _look(declarations: str) -> str | None:
    style = {name: value.partition("!")[0].strip() for name, value in _parse(declarations).items()}
    if _is_hidden(style):
        return "hidden"
    if style.get("vertical-align") == "super":
        return "raised"
    if style.get("white-space", "").startswith("pre"):
        return "pre"
    if style.get("float") == "right":
        return "right"
    if style.get("flex-direction") == "column":
        return "block"
    return DISPLAYS.get(style.get("display", ""))


def _is_hidden(style: Style) -> bool:
    """Whether a style hides text, or strikes it through as a price that is not charged."""
    # A font size of 0 does not count: layouts use it.
    flat = ZERO.fullmatch(style.get("max-height", "")) or ZERO.fullmatch(style.get("height", ""))
    return bool(
        style.get("display") == "none"
        or style.get("visibility") == "hidden"
        or ZERO.fullmatch(style.get("opacity", ""))
        or (flat and style.get("overflow") == "hidden")
        or "line-through" in style.get("text-decoration", "") + style.get("text-decoration-line", "")
    )
