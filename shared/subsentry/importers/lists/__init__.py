"""Lists of subscriptions that people already keep: their own spreadsheets, and other trackers' exports."""

from subsentry.importers.lists.importer import Listing, read_list

__all__ = ["Listing", "read_list"]
