"""Storage, run folders, reuse and publishing."""
