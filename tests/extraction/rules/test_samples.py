"""Model-written, model-labelled mail in tests/samples that once was misread. A case is an .eml and its .json."""

import json
from decimal import Decimal
from pathlib import Path

import pytest

from subsentry.cli.public_json import finding_json
from subsentry.jobs.mail.ingest import readings_of
from subsentry.model import Period, Settings

SAMPLES = sorted((Path(__file__).parents[2] / "samples").rglob("*.eml"))


def agrees(key, wanted, got):
    if wanted is None or got is None:
        return wanted is got
    if key == "service":
        return any(name.casefold().replace(" ", "") in got.casefold().replace(" ", "") for name in wanted)
    if key in ("period", "term", "notice"):
        return Period.parse(wanted).days == Period.parse(got).days
    return Decimal(wanted) == Decimal(got) if key == "amount" else wanted == got


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.stem)
def test_a_sample_reads_as_labelled(sample):
    labels = json.loads(sample.with_suffix(".json").read_text("utf-8"))
    readings = readings_of(sample.read_bytes(), sample.name, Settings())
    found = [finding_json(f) for reading in readings for f in reading.findings if f.recurring is not False]
    assert len(found) == len(labels), found
    for label, finding in zip(labels, found, strict=True):
        assert not {key: finding[key] for key, wanted in label.items() if not agrees(key, wanted, finding[key])}
