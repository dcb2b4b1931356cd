"""Findings, decisions and a date to subscriptions. Pure functions only."""
