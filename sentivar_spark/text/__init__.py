"""Normalising, tokens and vocabulary."""
