"""Sharing with a team, through a server or a git repository."""
