"""Everything that talks to Spark: the session, the transforms on DataFrames, and the grouped fits."""
