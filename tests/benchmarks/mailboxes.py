"""A mailbox of any size: the sample mails among generated newsletters. The same size gives the same bytes."""

import quopri
import random
import re
from datetime import timedelta
from email.utils import format_datetime

from tests.benchmarks.measure import ROOT, TODAY
from tests.evidence import noon

SAMPLE_EVERY = 20
WORDS = """the a of and to in with for our your this new week garden river city museum recipe autumn journey story team
readers design light market music field guide notes morning weekend project people library kitchen mountain study
opens returns explains finds builds shares visits remembers quiet bright early local simple curious""".split()
FOOTERS = (
    "You get this mail because you joined our list. Unsubscribe at any time.",
    "Manage your subscription or update your preferences.",
    "Free delivery on orders over $50. Unsubscribe.",
)
NEWSLETTER = """\
From: Letter {sender} <news@letter{sender}.example>
To: you@example.com
Subject: {subject}
Date: {date}
Message-ID: <{number}@letter{sender}.example>
List-Unsubscribe: <https://letter{sender}.example/leave>
MIME-Version: 1.0
Content-Type: multipart/alternative; boundary="part"

--part
Content-Type: text/plain; charset=utf-8
Content-Transfer-Encoding: quoted-printable

{text}
--part
Content-Type: text/html; charset=utf-8
Content-Transfer-Encoding: quoted-printable

{html}
--part--
"""
STORY = (
    '<tr><td style="padding:16px 24px;font-family:Helvetica,Arial,sans-serif;font-size:16px;color:#222222">'
    '<p style="margin:0 0 12px;line-height:24px">{}</p>'
    '<a href="https://links.example/{:x}" style="color:#0055aa;text-decoration:none">Read more</a></td></tr>\n'
)


def write_mailbox(path, messages):
    chance = random.Random(1)
    samples = [file.read_bytes() for file in sorted((ROOT / "tests" / "samples").rglob("*.eml"))]
    chance.shuffle(samples)
    with path.open("wb") as file:
        for number in range(messages):
            turn, place = divmod(number, SAMPLE_EVERY)
            mail = newsletter(number, chance) if place else delivery(samples[turn % len(samples)], number)
            file.write(b"From sender@example.com Thu Jan  1 00:00:00 2026\n")
            file.write(re.sub(rb"(?m)^(?=>*From )", b">", mail).rstrip(b"\n") + b"\n\n")
    return path


def delivery(sample, number):
    """A sample that comes round again has other bytes, so that a scan must read it again."""
    return b"X-Delivery: %d\n" % number + sample.replace(b"\r\n", b"\n")


def newsletter(number, chance):
    def sentence(length):
        return " ".join(chance.choices(WORDS, k=length)).capitalize()

    stories = [f"{sentence(25)}. {sentence(35)}." for _ in range(chance.randrange(5, 25))] + [chance.choice(FOOTERS)]
    rows = "".join(STORY.format(story, chance.getrandbits(192)) for story in stories)
    return NEWSLETTER.format(
        number=number,
        sender=chance.randrange(200),
        subject=sentence(6),
        date=format_datetime(noon(TODAY) - timedelta(minutes=chance.randrange(365 * 24 * 60))),
        text=quoted("\n\n".join(stories)),
        html=quoted(f"<html><body><table>{rows}</table></body></html>"),
    ).encode()


def quoted(text):
    return quopri.encodestring(text.encode()).decode()
