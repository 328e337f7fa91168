"""Working with text: normalising it, matching keywords, and turning it into tokens and numbered words."""
