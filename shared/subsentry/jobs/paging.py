"""Shows a long reply a page at a time, and turns its pages in place."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta

from subsentry.bot.memory import Press
from subsentry.bot.pages import Page, Pages, screens
from subsentry.i18n.translator import translator_for
from subsentry.jobs.app import App
from subsentry.model import Block, Button, Span, Update, _
from subsentry.storage.account import Account
from subsentry.storage.records import encode

PAGES_LIFE = timedelta(days=30)
# More would near the size of record that DynamoDB refuses.
MAX_PAGES = 30


def send_paged(
    app: App, account: Account, blocks: Sequence[Block], sent: Callable[[Sequence[Block]], None], replacing: int | None
) -> None:
    chat = account.profile.chat or 0
    if not app.messenger.is_a_phone:
        app.messenger.send(chat, blocks, sent)
        return
    whole, pages = screens(blocks)
    for page in (*whole, *pages[:-MAX_PAGES]):
        app.messenger.send(chat, page, sent)
    first, *later = pages = pages[-MAX_PAGES:]
    if later:
        text = encode(Pages(tuple(tuple(replace(block, table=None, typed=()) for block in page) for page in pages)))
        name = hashlib.sha256(text.encode()).hexdigest()[:20]
        account.store.put(account.partition, f"pages#{name}", text, app.now() + PAGES_LIFE)
        first = _with_turning(pages, name, 0)
    if replacing and not whole and app.messenger.edit(chat, replacing, first):
        sent(first)
    else:
        app.messenger.send(chat, first, sent)
    if later:
        sent([block for page in later for block in page])


def turn_page(app: App, account: Account, update: Update) -> None:
    name, _dot, number = update.text.partition(":")[2].partition(".")
    stored = account.get(Pages, f"pages#{name}") if name.isascii() and name.isalnum() else None
    if stored and number.isdecimal() and int(number) < len(stored.pages):
        page = _with_turning(stored.pages, name, int(number))
    else:
        page = (
            Block([[Span(translator_for(account.settings.language)(_("That button no longer works. See /list.")))]]),
        )
    if not (stored and update.message and app.messenger.edit(update.chat, update.message, page)):
        app.messenger.send(update.chat, page)


def _with_turning(pages: Sequence[Page], name: str, number: int) -> Page:
    labels = {number - 1: "‹ {}", number + 1: "{} ›"}
    buttons = [
        Button(label.format(f"{other + 1}/{len(pages)}"), f"{Press.PAGE}:{name}.{other}")
        for other, label in labels.items()
        if 0 <= other < len(pages)
    ]
    return (*pages[number], Block((), [buttons]))
