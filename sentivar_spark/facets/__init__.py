"""TSM fit → facets, their sentiment and their dynamics."""
