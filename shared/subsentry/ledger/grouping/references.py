"""Makes a reference to a row, and finds the row again after more mail has come."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from subsentry.ledger.grouping.evidence import Evidence
from subsentry.ledger.grouping.history import History
from subsentry.model import Reference
from subsentry.text.names import vendor_key


def reference_to(history: History) -> Reference:
    first, latest = history.evidence[0], history.evidence[-1]
    price = latest.finding.price
    return Reference(
        first.source.id,
        latest.source.id,
        vendor=latest.vendor,
        plan=latest.finding.plan,
        amount=price.amount if price else None,
        via=latest.finding.via,
    )


class Directory:
    """Resolves references: by a shared document, narrowed by the hints, else by a vendor with one row."""

    def __init__(self, histories: Iterable[History]) -> None:
        self._by_document: dict[str, list[tuple[History, Evidence]]] = defaultdict(list)
        self._by_vendor: dict[str, list[History]] = defaultdict(list)
        for history in histories:
            self._by_vendor[history.vendor].append(history)
            for item in history.evidence:
                self._by_document[item.source.id].append((history, item))

    def find(self, reference: Reference) -> History | None:
        """Return the row referred to, or None if that is ambiguous, since the wrong row must never be silenced."""
        for document in (reference.latest, reference.first):
            # Of several subscriptions on one receipt, only this vendor's can be meant.
            shared = [
                (history, item)
                for history, item in self._by_document.get(document, [])
                if len(item.source.findings) == 1 or reference.vendor in (item.vendor, vendor_key(item.finding.service))
            ]
            if found := _only([history for history, _item in _narrowed(shared, reference)]):
                return found
        return _only(self._by_vendor.get(reference.vendor, []))


def _narrowed(shared: list[tuple[History, Evidence]], reference: Reference) -> list[tuple[History, Evidence]]:
    hints: Sequence[Callable[[Evidence], bool]] = (
        lambda item: item.finding.plan == reference.plan,
        lambda item: (item.finding.price.amount if item.finding.price else None) == reference.amount,
        lambda item: item.finding.via == reference.via,
    )
    for hint in hints:
        shared = [pair for pair in shared if hint(pair[1])] or shared
    return shared


def _only(histories: Sequence[History]) -> History | None:
    return histories[0] if histories and all(history is histories[0] for history in histories) else None
