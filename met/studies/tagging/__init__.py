"""Tagging by a cascade whose stages narrow down candidate tags (Trushkina and Hinrichs)."""
