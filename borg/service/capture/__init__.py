"""Learning from hook events, saved runs and wrapped commands."""
