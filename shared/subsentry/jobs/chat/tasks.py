"""Slow work that a message asked for: reports, uploads, exports and erasing."""

import zipfile
from collections.abc import Callable, Mapping
from datetime import timedelta
from io import BytesIO

from subsentry.bot.messages.arrivals import summary_of_report
from subsentry.jobs.app import App, Task
from subsentry.jobs.backup import write_export
from subsentry.jobs.chat.interpret import interpret
from subsentry.jobs.erase import run_erasure
from subsentry.jobs.mail.receive import receive
from subsentry.jobs.ports import Blocked, Rejected
from subsentry.jobs.report import CALENDAR_NAME, build_report, calendar_for, chart_for
from subsentry.jobs.send import apologise, chat_of, new_reply, send, send_files, tell
from subsentry.model import Action, Channel, TryAgain, _
from subsentry.reading.sources.items import Item
from subsentry.storage.account import Account
from subsentry.storage.claims import once

LEASE = timedelta(minutes=5)
MAX_UPLOAD_BYTES = 20 * 2**20
MAX_FILE_BYTES = 49 * 10**6
MAX_LOOSE_DRAFTS = 3


def run_queued(app: App, task: Task, report: Callable[[Exception], None]) -> None:
    """Run a task once. A fault that no retry will mend drops it with an apology, unless it is an erasure."""
    try:
        once(app.users.store, f"task#{task.user}#{task.id}", app.now(), LEASE, lambda: run_task(app, task))
    except Blocked:
        return
    except Exception as error:
        if isinstance(error, TryAgain) or task.action is Action.ERASE:
            raise
        report(error)
        account = app.users.account(task.user)
        apologise(app, chat_of(account), account.settings.language)


def run_task(app: App, task: Task) -> None:
    account = app.users.account(task.user)
    if task.action is Action.ERASE:
        run_erasure(app, account, task)
    elif account.profile.leaving or (app.enqueue and account.profile.chat is None):
        return  # It was queued before they left.
    elif task.action is Action.READ:
        _read(app, account, task)
    elif task.action is Action.REMOVE_STATEMENT and task.text:
        account.remove_statement(task.text)
        tell(app, account, _("The statement is removed, with all that came from it."))
    elif task.action is Action.REPORT:
        _report(app, account)
    elif task.action is Action.CHART:
        ledger = account.ledger(app.now())
        _send_chart(app, account, chart_for(ledger), any(row.label for row in ledger.listed))
    elif task.action is Action.INTERPRET:
        interpret(app, account, task.text or "")
    elif task.action is Action.EXPORT:
        _export(app, account)
    else:
        _calendar(app, account)


def _calendar(app: App, account: Account) -> None:
    ledger = account.ledger(app.now())
    if any(row.renewal.next for row in ledger.listed):
        confidential = any(row.label for row in ledger.listed)
        _deliver(app, account, {CALENDAR_NAME: calendar_for(ledger, app.now())}, confidential)
    else:
        tell(app, account, _("There are no dates for a calendar yet."))


def _read(app: App, account: Account, task: Task) -> None:
    upload = task.upload
    if upload is None:
        receive(app, account, Item("pasted.txt", (task.text or "").encode(errors="replace")), Channel.UPLOAD)
    elif upload.size > MAX_UPLOAD_BYTES:
        tell(app, account, _("Telegram lets bots read files of up to 20 MB. Use “subsentry scan” for larger ones."))
    else:
        try:
            data = app.messenger.download(upload.file_id)
        except Rejected:
            tell(app, account, _("Telegram would not give me that file. Please send it again."))
            return
        receive(app, account, Item(upload.name, data), Channel.UPLOAD)


def _report(app: App, account: Account) -> None:
    report = build_report(account, app.now(), app.source_links(account), is_for_a_phone=app.messenger.is_a_phone)
    confidential = report.contents.label is not None
    if not (confidential and app.confidential_store and (report.workbook or report.contents.unsure)):
        summary_of_report(reply := new_reply(account), report.summary)
        send(app, account, reply)
    _send_chart(app, account, report.chart, confidential)
    if report.workbook:
        drafts = report.drafts if len(report.drafts) <= MAX_LOOSE_DRAFTS else {"drafts.zip": _zipped(report.drafts)}
        _deliver(app, account, {report.workbook_name: report.workbook, **drafts}, confidential)
    elif confidential and app.confidential_store and report.contents.unsure:
        tell(app, account, _("Open questions: {count}. See /review.", count=len(report.contents.unsure)))


def _send_chart(app: App, account: Account, chart: bytes | None, confidential: bool) -> None:
    if chart and not (confidential and app.confidential_store):
        app.messenger.send_picture(chat_of(account), chart)


def _export(app: App, account: Account) -> None:
    write_export(account, file := BytesIO())
    if file.tell() > MAX_FILE_BYTES:
        write_export(account, file := BytesIO(), with_sources=False)
        tell(app, account, _("The mail itself is too large for Telegram, so this holds everything else."))
    confidential = any(source.label for source in account.sources())
    _deliver(app, account, {f"subsentry-{account.today(app.now())}.zip": file.getvalue()}, confidential)


def _deliver(app: App, account: Account, files: Mapping[str, bytes], confidential: bool) -> None:
    if app.confidential_store:
        folder = f"{account.reports_folder}{account.today(app.now())}/"
        for name, data in files.items():
            account.files.put(folder + name, data)
        if confidential:
            notice = _("A source is marked confidential, so the files were not sent here. They are in:")
            tell(app, account, notice, f"{app.confidential_store}/{folder}")
            return
    send_files(app, account, files)


def _zipped(files: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(buffer := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()
