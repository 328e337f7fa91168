"""Labelling posts as negative, neutral or positive, and training the model that does it."""
