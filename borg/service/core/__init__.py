"""Looking up, recording, rating, reading, searching and forgetting. It imports none of its sibling folders."""
