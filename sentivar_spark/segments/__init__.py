"""Segments, which are the values of a column of the user's: their tone, and their part in each variation."""
