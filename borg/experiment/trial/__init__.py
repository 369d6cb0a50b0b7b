"""The paired trial: each task is run by the user's own agent, with Borg and without."""
