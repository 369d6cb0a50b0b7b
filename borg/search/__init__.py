"""Search by words, and optionally by meaning, for when there is no error to look up."""
