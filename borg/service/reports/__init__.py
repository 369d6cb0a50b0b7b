"""Figures and lists about what is stored and how it is used."""
