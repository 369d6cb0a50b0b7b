"""What a conversation is told before it starts, and the lessons that are written into a repository."""
