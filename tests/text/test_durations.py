import pytest

from subsentry.text.durations import find_lengths, find_periods


def cases(table):
    return [(text, iso) for iso, texts in table.items() for text in texts.split("|")]


LENGTHS = {
    "P14D": "14 days|a 14-day trial|14d|Netflix、14日|十四天|14-tägige|14 calendar days|14일",
    "P90D": "ninety (90) days|90 (ninety) days|quatre-vingt-dix jours",
    "P21D": "twenty-one days|二十一天",
    "P2W": "two weeks|2週間|两周|due settimane",
    "P1M": "a month|einem Monat|1か月|一个月|한 달",
    "P3M": "three (3) months|3개월|one three-month term|dreimonatige",
    "P6M": "半年|half a year",
    "P2Y": "vierundzwanzig Monate|veinticuatro meses",
    "": "2026年3月14日|毎月15日|3월 14일|令和8年|due days|0 days|Rechnung 12 an Herrn|3D|today|$5 month",
}
PERIODS = {
    "P1M": "monthly|$9/mo|per month|月額|连续包月|매월|¥25/月|monatlicher|al mes|per maand|$5 per user per month",
    "P1Y": "/yr|$60 a year|annual|jährlich|99 € par an|Jahresabo|毎年|every 12 months|all'anno",
    "P2W": "every 2 weeks|alle zwei Wochen|bi-weekly",
    "P3M": "3か月ごと|每3个月|tous les 3 mois|vierteljährlich",
    "P6M": "/6 months|semi-annually|每半年",
    "": "free for a month|14 days|every day|per un mese|https://a.example/month|3月",
}


@pytest.mark.parametrize(("text", "iso"), cases(LENGTHS))
def test_it_reads_lengths_and_not_parts_of_dates(text, iso):
    assert " ".join(str(found.value) for found in find_lengths(text)) == iso


@pytest.mark.parametrize(("text", "iso"), cases(PERIODS))
def test_it_reads_billing_periods_and_not_plain_lengths(text, iso):
    assert " ".join(str(found.value) for found in find_periods(text)) == iso


@pytest.mark.parametrize("word", ["promo", "almes"])
def test_the_end_of_a_word_is_no_short_unit(word):
    assert find_periods(word) == []
