"""Fuzz one of Subsentry's own parsers with atheris.

atheris is no dependency of the project, so give it an environment of its own:

    python -m venv .venv-fuzz && .venv-fuzz/bin/pip install atheris -e .
    .venv-fuzz/bin/python tools/fuzz.py TARGET [libFuzzer flags]

For example `mail -max_total_time=300`, or `mail crash-<hash>` to repeat a failure. Keep each failure as a test.
"""

import sys
import tempfile
from contextlib import redirect_stdout, suppress
from datetime import UTC, date, datetime
from io import BytesIO, StringIO
from pathlib import Path
from xml.parsers import expat
from zipfile import ZipFile

import atheris

with atheris.instrument_imports(include=["subsentry"]):
    from subsentry.adapters.local.home import local_app, open_home
    from subsentry.adapters.local.terminal import Terminal
    from subsentry.extraction.rules.extractor import RuleExtractor
    from subsentry.extraction.screening import screen
    from subsentry.extraction.validator import validate
    from subsentry.importers.importer import import_file
    from subsentry.jobs.chat.converse import respond
    from subsentry.jobs.check import check
    from subsentry.jobs.mail.ingest import Arrival, Reading
    from subsentry.jobs.report import build_report
    from subsentry.jobs.send import chat_of
    from subsentry.model import Channel, Refusal, Settings, Update
    from subsentry.reading import open_file
    from subsentry.reading.formats.plain import plain_rows
    from subsentry.reading.formats.rows import clean
    from subsentry.reading.mail.forwards import Original, unwrap
    from subsentry.reading.sources.containers import contents
    from subsentry.reading.sources.items import Item
    from subsentry.reading.sources.mbox import split_mbox
    from subsentry.text.amounts import find_amounts, parse_number
    from subsentry.text.dates import find_dates, find_ranges
    from subsentry.text.durations import find_lengths, find_periods, has_time_word
    from subsentry.text.locale import locale_of
    from subsentry.text.vocabulary import detect_language

NOW = datetime(2026, 3, 20, 12, tzinfo=UTC)
SAMPLES = sorted((Path(__file__).parent.parent / "tests/samples").rglob("*.eml"))
FORWARD = "Fwd: Receipt\n--- Forwarded message ---\nFrom: A <a@b.example>\nDate: Tue, 3 Feb 2026 at 10:00\n\n> Paid"
LISTS = [
    "Name,Price,Period,Next renewal,Notice (days),Status\nNetflix,$15.49,monthly,2026-03-23,30,Trial\n",
    "Anbieter;Preis (EUR);Intervall;Letzte Zahlung\nAcme;1.009,99;alle 2 Jahre;03.04.25\n",
    "Name,Cost,Currency,Schedule,Schedule Interval,Start Date\nAcme,9.99,USD,Monthly,3,1/31/2026\n",
    '[{"Name": "A&amp;B", "Payment Cycle": "Every 2 Weeks", "Next Payment": "2026-03-22", "Price": "€5"}]',
]
CHATS = [
    "trial: Netflix, 14 days, started 3 March, $9.99\n\n/trials\n\ncancelled Netflix\n\n/undo",
    "add Acme 15.49 USD monthly, next 2026-03-24\n\nfix Acme notice 30 days\n\nfix Acme period 2 years\n\nwhy Acme",
    "add A €5 weekly\n\nfix A next 1 May 2026\n\nfix A price 12.99\n\nsnooze A\n\nkeep A\n\n/check 90",
    "试用：Netflix，14天\n\n/timezone Europe/Berlin\n\n/language ja\n\n/settings lookback 12",
]
TRIED = set()


def text_of(data: bytes) -> str:
    return data.decode(errors="ignore")


def in_locale(data: bytes):
    text = clean(text_of(data))
    return text, locale_of(text, detect_language(text), sent=NOW.date() if len(data) % 2 else None)


def valid(findings):
    return list(filter(None, map(validate, findings)))


def check_spans(text, values) -> None:
    assert all(0 <= found.start < found.end <= len(text) for found in values)


def amounts(data: bytes) -> None:
    text, locale = in_locale(data)
    parse_number(text)
    check_spans(text, prices := find_amounts(text, locale))
    assert all(found.value.rounded.is_finite() for found in prices)


def dates(data: bytes) -> None:
    text, locale = in_locale(data)
    check_spans(text, [*find_dates(text, locale), *find_dates(text, locale, ahead=True)])
    assert all(found.value[0] <= found.value[1] for found in find_ranges(text, locale))


def durations(data: bytes) -> None:
    text = clean(text_of(data))
    check_spans(text, values := [*find_lengths(text), *find_periods(text)])
    assert all(found.value.after(NOW.date()) < date.max for found in values)
    assert has_time_word(text) or not values


def forwards(data: bytes) -> None:
    subject, _, body = text_of(data).partition("\n")
    with suppress(Refusal):
        original = unwrap(Original(plain_rows(body), clean(subject) or None, date=NOW.date()))
        assert all(row and all(row) for row in original.rows)


def mbox(data: bytes) -> None:
    """However it is cut into chunks, a mailbox gives the same messages."""
    whole = list(split_mbox([data]))
    assert whole == list(split_mbox(data[at : at + 7] for at in range(0, len(data), 7)))
    list(contents("a.mbox", BytesIO(data)))


def mail(data: bytes) -> None:
    """Beneath `readings_of`, which would turn a fault into a refusal."""
    try:
        documents = [preview.lay_out() for preview in open_file(data, "a.eml") if not screen(preview)]
    except Refusal:
        return
    use([Reading(document, valid(RuleExtractor().extract(document).findings)) for document in documents], [])


def lists(data: bytes) -> None:
    for item in contents("a.json" if data.startswith(b"[") else "a.csv", BytesIO(data)):
        try:
            listing = import_file(item.data, item.name, Settings()) if isinstance(item, Item) else None
        except Refusal:
            return
        if listing and listing.findings:
            use([Reading(listing.document, valid(listing.findings))], [])


def bot(data: bytes) -> None:
    use([], [message[:4096] for message in text_of(data).split("\n\n")[:8] if message.strip()])


def use(readings: list[Reading], messages: list[str]) -> None:
    """Stores the readings and says the messages, and then does what a user does every day."""
    # Most mutations change no finding, and this is the slow part.
    case = (*(finding for reading in readings for finding in reading.findings), *messages)
    if not case or case in TRIED:
        return
    TRIED.add(case)
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(StringIO()) as said:
        home = Path(folder)
        app = local_app(open_home(home, "UTC"), home, Terminal(home / "out"), lambda: NOW)
        account = app.users.owner()
        for reading in readings:
            account.add_source(Arrival(Channel.SCAN, NOW, NOW.date()).source(reading), reading.document.raw)
        for number, message in enumerate([*messages, "/list", "/check"]):
            with suppress(Refusal):
                respond(app, account, Update(f"say{number}", chat_of(account), text=message))
        check(app, account)
        said.getvalue().encode()
        if workbook := build_report(account, NOW, lambda source: "https://a.example").workbook:
            check_xml(workbook)


def check_xml(workbook: bytes) -> None:
    with ZipFile(BytesIO(workbook)) as archive:
        for name in archive.namelist():
            expat.ParserCreate().Parse(archive.read(name), True)


def seeds_of(target: str) -> list[bytes]:
    mails = [path.read_bytes() for path in SAMPLES if path.stat().st_size < 4096]
    if target == "mail":
        return mails
    if target == "mbox":
        return [(b"From a@b.example Wed Mar  4 10:00:00 2026\nSubject: a\n\n>From b\n\n") * 2]
    rows = ("\t".join(row) for data in mails for row in open_file(data, "a.eml")[0].lay_out().rows)
    texts = {"forwards": [FORWARD], "lists": LISTS, "bot": CHATS}.get(target)
    return [text.encode() for text in texts or (row[:200] for row in rows if any(map(str.isdigit, row)))]


def main() -> None:
    targets = {target.__name__: target for target in (amounts, dates, durations, forwards, mbox, mail, lists, bot)}
    if len(sys.argv) < 2 or sys.argv[1] not in targets:
        sys.exit(f"{__doc__}\nTargets: {', '.join(targets)}")
    program, target, *flags = sys.argv
    if all(flag.startswith("-") for flag in flags):
        corpus = Path(tempfile.gettempdir()) / f"subsentry-fuzz-{target}"
        corpus.mkdir(exist_ok=True)
        for number, seed in enumerate(seeds_of(target)):
            (corpus / f"seed-{number}").write_bytes(seed)
        flags.append(str(corpus))
    atheris.Setup([program, "-timeout=20", *flags], targets[target])
    atheris.Fuzz()


if __name__ == "__main__":
    main()
