"""The Spark side of explaining variations: fit each on a sample, count on all of its posts, and size what was found."""
