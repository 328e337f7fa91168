"""Finding the variations in each target's curve of sentiment shares."""
