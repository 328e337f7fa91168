"""Files → the posts that mention a target."""
