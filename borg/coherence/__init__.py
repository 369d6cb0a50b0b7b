"""Find conflicts between traces of the same error, and fixes that have gone stale."""
