"""`borg serve`: MCP and a REST API behind per-person tokens. It needs the `team` extra."""
