"""Time zones as people type them."""

import re
from functools import cache
from importlib.resources import files
from zoneinfo import available_timezones

from subsentry.model import Settings
from subsentry.text.currencies import currencies

OFFSET = re.compile(r"(?:utc|gmt)? ?([+-]) ?([0-9]{1,2})(?::?([0-9]{2}))?")
# Places that the zone database does not name, and the zones whose offset is not whole hours.
OTHER_NAMES = {
    "Asia/Shanghai": "beijing china shenzhen guangzhou 北京 上海 深圳 广州 廣州 中国 中國 东八区 東八區 "
    "杭州 成都 南京 武汉 西安 重庆 天津 苏州",
    "Asia/Hong_Kong": "香港",
    "Asia/Taipei": "taiwan 台北 臺北 臺灣 台湾 台灣",
    "Asia/Tokyo": "japan osaka jst 東京 东京 大阪 日本",
    "Asia/Kolkata": "india delhi new_delhi mumbai bangalore bengaluru +5:30",
    "Asia/Kathmandu": "+5:45",
    "Asia/Tehran": "+3:30",
    "Asia/Kabul": "+4:30",
    "Asia/Yangon": "+6:30",
    "Australia/Darwin": "+9:30",
    "Europe/Berlin": "germany deutschland munich münchen hamburg frankfurt köln cet cest",
    "Europe/Vienna": "wien österreich",
    "Europe/Zurich": "zürich schweiz suisse genève",
    "Europe/Paris": "france lyon",
    "Europe/Madrid": "spain españa barcelona",
    "Europe/London": "uk england scotland wales manchester birmingham edinburgh glasgow leeds bristol",
    "America/New_York": "eastern est edt boston washington miami",
    "America/Chicago": "central",
    "America/Los_Angeles": "pacific pst pdt san_francisco seattle california",
    "America/Mexico_City": "méxico mexico",
}


def find_zone(text: str) -> str | None:
    """Find a time zone by its name in any case, its city alone, or an offset such as UTC+8."""
    name = text.strip().casefold()
    offset = OFFSET.fullmatch(name)
    if not offset:
        return _zones().get(name.replace(" ", "_")) or _zone_within(name)
    sign, hours, minutes = offset[1], int(offset[2]), offset[3]
    if minutes not in (None, "00"):
        return _zones().get(f"{sign}{hours}:{minutes}")
    return _zones().get(f"etc/gmt{'-' if sign == '+' else '+'}{hours}")  # These names have the sign reversed.


def _zone_within(text: str) -> str | None:
    """Find the zone in a sentence such as `I'm in Berlin` or `我在上海`."""
    place = re.sub(r"^(?:i'?m|i am|i live|we're|ich (?:bin|wohne)) in |^in |^我?住?在|(?:市|时间|時間|です)$", "", text)
    return find_zone(place) if place != text else None


@cache
def _zones() -> dict[str, str]:
    zones = sorted(available_timezones() - {"localtime", "Factory"})
    cities = {zone.rpartition("/")[2].casefold(): zone for zone in zones}
    others = {name: zone for zone, names in OTHER_NAMES.items() for name in names.split()}
    old_names = {old.casefold(): new for old, new in _links().items() if "/" not in old and country_of(new)}
    return cities | {zone.casefold(): zone for zone in zones} | old_names | others


@cache
def _links() -> dict[str, str]:
    """Map each old name, such as `Singapore` or `US/Eastern`, to the zone that has a country."""
    lines = files("tzdata.zoneinfo").joinpath("tzdata.zi").read_text("utf-8").splitlines()
    return {line.split()[2]: line.split()[1] for line in lines if line.startswith("L ")}


@cache
def country_of(zone: str | None) -> str | None:
    lines = files("tzdata.zoneinfo").joinpath("zone.tab").read_text("utf-8").splitlines()
    found = next((line[:2] for line in lines if line.split("\t")[2:3] == [zone]), None)
    return found or (country_of(_links()[zone]) if zone and zone in _links() else None)


def local_currency(settings: Settings) -> str | None:
    """Return the home currency, else that of the time zone's country."""
    return settings.home_currency or currencies().of_country.get(country_of(settings.timezone) or "")
