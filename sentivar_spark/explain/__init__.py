"""The Spark side of explaining variations and facets: fit each on a sample, count on all of its posts, and size."""
