"""What Python users call: the commands, the stages on their own DataFrames, and finished runs."""
