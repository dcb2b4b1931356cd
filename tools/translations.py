"""Bring each language's .po file up to date with the source, and compile it. Run by `make translations`."""

from datetime import UTC, datetime
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

from subsentry.i18n.translator import LANGUAGES, LOCALES

PACKAGE = LOCALES.parent.parent
TRANSLATED = [code for code in LANGUAGES if code != "en"]
# A fixed date, so that compiling twice gives the same bytes.
EPOCH = datetime(2026, 1, 1, tzinfo=UTC)


def catalogue_in_source(language: str | None = None) -> Catalog:
    catalogue = Catalog(language, project="Subsentry", fuzzy=False, creation_date=EPOCH, revision_date=EPOCH)
    catalogue.header_comment = "# Model-written translations of Subsentry's messages."
    found = extract_from_dir(PACKAGE, keywords={"_": (1,), "_n": (1, 2)}, comment_tags=["Translators:"])
    for file, _line, message, comments, _context in found:
        catalogue.add(message, locations=[(file, 0)], auto_comments=comments)
    return catalogue


def po_path(language: str) -> Path:
    return LOCALES / language / "LC_MESSAGES" / "subsentry.po"


def translated(language: str) -> Catalog:
    with po_path(language).open("rb") as file:
        return read_po(file, language)


def update(language: str) -> None:
    catalogue, path = catalogue_in_source(language), po_path(language)
    known = translated(language) if path.exists() else Catalog()
    for message in catalogue:
        if message.id:
            earlier = known.get(message.id)
            blank = ("",) * catalogue.num_plurals if message.pluralizable else ""
            message.string, message.flags = earlier.string if earlier else blank, set()
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as po, path.with_suffix(".mo").open("wb") as mo:
        write_po(po, catalogue, width=0, include_lineno=False)
        write_mo(mo, catalogue)


if __name__ == "__main__":
    for code in TRANSLATED:
        update(code)
