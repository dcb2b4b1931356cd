"""The best known way to cancel. Links are shown and never opened."""

from dataclasses import dataclass, replace
from urllib.parse import quote_plus

from subsentry.catalogue import services as catalogue
from subsentry.i18n.translator import Translator
from subsentry.model import Phrase, Settings, Subscription, _
from subsentry.text.zones import country_of

SEARCH = "https://duckduckgo.com/?q="
# Where the usual one cannot be reached.
SEARCH_IN = {"CN": "https://cn.bing.com/search?q=", "ID": "https://www.bing.com/search?q="}
IN_APPLE_SETTINGS = _("On an iPhone: Settings → your name → Subscriptions → the app → Cancel Subscription.")
STORE_STEPS = {
    "Apple": IN_APPLE_SETTINGS,
    "Google Play": _("In Google Play: your picture → Payments & subscriptions → Subscriptions → the app → Cancel."),
}
IN_ACCOUNT = _("Sign in, open your account or billing page, and cancel the plan. Keep the confirmation.")
IN_PAYPAL = _("Cancel with the seller if you can. In PayPal: Settings → Payments → Automatic payments → Cancel.")
IN_WRITING = _("Give notice in writing, in the way that the contract asks, and keep proof of the date.")
STEPS = {
    "adobe-creative-cloud": _(
        "Plans → Manage plan → Cancel your plan. A yearly plan paid monthly may have an exit fee."
    ),
    "amazon-prime": _("Account → Prime → Manage membership → End membership. Confirm on every page."),
    "apple-music": IN_APPLE_SETTINGS,
    "apple-one": IN_APPLE_SETTINGS,
    "apple-tv": IN_APPLE_SETTINGS,
    "audible": _("On the website, not in the app: Account Details → Cancel membership. Spend your credits first."),
    "chatgpt": _("Settings → Account → Manage → Cancel subscription."),
    "disney-plus": _("Profile → Account → your plan → Cancel Subscription."),
    "dropbox": _("Your picture → Settings → Plan → Cancel plan."),
    "google-one": _("Settings → Cancel membership."),
    "icloud-plus": _("On an iPhone: Settings → your name → iCloud → Manage Plan → Downgrade Options."),
    "microsoft-365": _("Services & subscriptions → Manage → Cancel subscription."),
    "netflix": _("Account → Cancel Membership → Finish Cancellation."),
    "spotify": _("On the website: Account → Manage your subscription → Cancel subscription."),
    "youtube-premium": _("Paid memberships → Manage membership → Deactivate → Continue to cancel."),
}


@dataclass(frozen=True, slots=True)
class Way:
    label: Phrase
    url: str
    steps: Phrase


def way_for(row: Subscription, settings: Settings, tr: Translator) -> Way:
    if row.via and row.in_store and (store := catalogue.store_link(row.via)):
        return Way(_("Cancel in the store"), store, STORE_STEPS[row.via])
    # The account is with the site that writes, such as amazon.de, wherever the user is now.
    ending = (row.source.sender or "").rpartition(".")[2]
    country = country_of(settings.timezone)
    way = _known_way(row.catalogue_id, ending if len(ending) == 2 else country, row.cancel_url)
    if way is None and row.via == "PayPal" and (paypal := catalogue.store_link(row.via)):
        return Way(_("Stop it in PayPal"), paypal, IN_PAYPAL)
    way = way or _search(row.service, row.catalogue_id, country, tr)
    return replace(way, steps=IN_WRITING) if row.contract and way.steps == IN_ACCOUNT else way


def way_to_cancel(name: str, catalogue_id: str | None, country: str | None, tr: Translator) -> Way:
    return _known_way(catalogue_id, country, None) or _search(name, catalogue_id, country, tr)


def _known_way(catalogue_id: str | None, country: str | None, own_link: str | None) -> Way | None:
    """Return the link in the vendor's own mail, unless the catalogue has one that goes straight to cancelling."""
    service, steps = catalogue.service(catalogue_id or ""), STEPS.get(catalogue_id or "", IN_ACCOUNT)
    url = service.link(country) if service else None
    if service and url and (service.url_kind == "cancel" or not own_link):
        return Way(_("How to cancel") if service.url_kind == "help" else _("Cancel here"), url, steps)
    return Way(_("Cancel here"), own_link, steps) if own_link else None


def _search(name: str, catalogue_id: str | None, country: str | None, tr: Translator) -> Way:
    query = quote_plus(tr(_("how to cancel {service} subscription", service=name)))
    url = SEARCH_IN.get((country or "").upper(), SEARCH) + query
    return Way(_("Search how to cancel"), url, STEPS.get(catalogue_id or "", IN_ACCOUNT))
