"""Plain values that every other package passes around. Start at `finding.py` and `subscription.py`."""

from subsentry.model.decision import Decision, Field, Fix, Reference, Verb
from subsentry.model.errors import Refusal, TryAgain
from subsentry.model.finding import Doubt, Finding, Kind, Reader, lacks_its_date
from subsentry.model.mark import Mark, Topic
from subsentry.model.message import Action, Block, Button, Line, Span, Table, Update, Upload
from subsentry.model.money import WITH_MILLS, Money, decimal_places, totals
from subsentry.model.period import DAY, HALF_YEAR, MONTH, QUARTER, WEEK, YEAR, Period, Unit
from subsentry.model.phrase import Phrase, _, _n
from subsentry.model.profile import Profile
from subsentry.model.settings import Settings
from subsentry.model.source import Channel, Envelope, Source
from subsentry.model.statement import Debit, Statement
from subsentry.model.subscription import (
    STORES,
    Basis,
    Charge,
    Recharge,
    Renewal,
    Rise,
    State,
    Status,
    Subscription,
    Trial,
)
