"""What the owner of a home or the operator of a server does to keep it in order."""
