"""Model-written mail in cases/, sent on 10 March 2026. `want` has one table for each finding."""

import tomllib
from pathlib import Path

import pytest

from tests.builders import extract

CASES = {
    f"{file.stem}: {name}": case
    for file in sorted((Path(__file__).parent / "cases").glob("*.toml"))
    for name, case in tomllib.loads(file.read_text(encoding="utf-8")).items()
}


@pytest.mark.parametrize("name", CASES)
def test_mail_reads_as_stated(name, mail):
    case = dict(CASES[name])
    wanted = case.pop("want")
    findings = extract(mail(**case))
    assert len(findings) == len(wanted), findings
    for finding, fields in zip(findings, wanted, strict=True):
        assert {field: str(getattr(finding, field)) for field in fields} == fields
