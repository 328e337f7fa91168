"""Reading files: find out how each is laid out, and scan it for the posts that mention a target."""
