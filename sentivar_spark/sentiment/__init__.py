"""The lexicon scorer, the MaxEnt classifier and their combiners."""

SENTIMENTS = ("negative", "neutral", "positive")
