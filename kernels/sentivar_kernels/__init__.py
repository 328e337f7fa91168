"""numba functions from arrays to arrays. Each runs on one thread, since Spark owns the cores."""
