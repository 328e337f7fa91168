"""Finding the facets that people speak of with TSM, and measuring their sentiment over time."""
