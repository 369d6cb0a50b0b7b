"""The experiment that measures whether Borg helps: its holdout, and starting and stopping it."""
