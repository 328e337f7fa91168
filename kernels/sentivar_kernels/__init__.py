"""Sentivar's hot loops, compiled with numba. Each runs on one thread, since Spark already uses every core."""
