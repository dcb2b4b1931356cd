"""Model-written, model-labelled mail in tests/samples. A case is an .eml and its .json.

An .answer beside it is what a language model wrote to Subsentry's request for that mail, without sight of the labels.
"""

import json
import tomllib
from decimal import Decimal
from pathlib import Path

import pytest

from subsentry.cli.public_json import finding_json
from subsentry.jobs.mail.ingest import readings_of
from subsentry.jobs.mail.second_reader import is_for_the_model, second_reading
from subsentry.model import Period, Settings
from tests.llm import FakeModel

FOLDER = Path(__file__).parents[1] / "samples"
MISSES = tomllib.loads((FOLDER / "misses.toml").read_text())


def cases(reader, pattern):
    miss = pytest.mark.xfail(raises=AssertionError)
    samples = [path.with_suffix(".eml") for path in sorted(FOLDER.rglob(pattern))]
    return [pytest.param(path, id=path.stem, marks=[miss] * (path.stem in MISSES[reader])) for path in samples]


def agrees(key, wanted, got):
    if wanted is None or got is None:
        return wanted is got
    if key == "service":
        return any(name.casefold().replace(" ", "") in got.casefold().replace(" ", "") for name in wanted)
    if key in ("period", "term", "notice"):
        return Period.parse(wanted).days == Period.parse(got).days
    return Decimal(wanted) == Decimal(got) if key == "amount" else wanted == got


def assert_as_labelled(sample, readings):
    labels = json.loads(sample.with_suffix(".json").read_text("utf-8"))
    found = [finding_json(f) for reading in readings for f in reading.findings if f.recurring is not False]
    assert len(found) == len(labels), found
    for label, finding in zip(labels, found, strict=True):
        assert not {key: finding[key] for key, wanted in label.items() if not agrees(key, wanted, finding[key])}


@pytest.mark.parametrize("sample", cases("rules", "*.eml"))
def test_the_rules_read_a_sample_as_labelled(sample):
    assert_as_labelled(sample, readings_of(sample.read_bytes(), sample.name, Settings()))


@pytest.mark.parametrize("sample", cases("llm", "*.answer"))
def test_with_a_models_answer_a_sample_reads_as_labelled(sample):
    model = FakeModel(*json.loads(sample.with_suffix(".answer").read_text("utf-8"))["findings"])
    (reading,) = readings_of(sample.read_bytes(), sample.name, Settings())
    both = second_reading(reading, model, Settings(), reading.document.date) if is_for_the_model(reading) else reading
    assert_as_labelled(sample, [both])
