"""The output folder: reading and writing files, publishing runs, the cache and pruning."""
