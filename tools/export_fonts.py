"""Cut the chart's fonts down to the letters in everyday use.

It needs fonttools, and Debian's fonts-dejavu-core and fonts-noto-cjk.
"""

from pathlib import Path

from fontTools import subset  # type: ignore[import-untyped,import-not-found,unused-ignore]

FONTS = Path("/usr/share/fonts")
TARGET = Path(__file__).parent.parent / "shared/subsentry/reports/fonts"
SIMPLIFIED_CHINESE = 2  # in the collection


def letters_of(encoding: str, first: int, last: int) -> set[int]:
    pairs = (bytes(divmod(code, 256)).decode(encoding, "ignore") for code in range(first, last))
    return {ord(pair) for pair in pairs if len(pair) == 1 and pair > "\u2e80"}


def cut(source: str, name: str, letters: set[int], *options: str) -> None:
    codes = ",".join(f"{letter:x}" for letter in sorted(letters))
    output = f"--output-file={TARGET / name}"
    subset.main(
        [str(FONTS / source), output, f"--unicodes={codes}", "--no-hinting", "--layout-features=kern", *options]
    )


TARGET.mkdir(exist_ok=True)
cut("truetype/dejavu/DejaVuSans.ttf", "latin.ttf", {*range(0x20, 0x530), *range(0x1E00, 0x2130)})
common = (
    letters_of("gb2312", 0xA1A1, 0xF7FF) | letters_of("euc_jp", 0xA1A1, 0xCFFF) | letters_of("big5", 0xA440, 0xC67F)
)
common |= letters_of("euc_kr", 0xB0A1, 0xC8FF)
cut("opentype/noto/NotoSansCJK-Regular.ttc", "cjk.otf", common, f"--font-number={SIMPLIFIED_CHINESE}")
