"""Shares per bucket, variations and their windows."""
