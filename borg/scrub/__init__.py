"""Removes secrets and personal data from text, in front of every write."""

from borg.scrub.scrubber import RULES_VERSION, Scrubbed, Scrubber, is_all_removed

__all__ = ["RULES_VERSION", "Scrubbed", "Scrubber", "is_all_removed"]
