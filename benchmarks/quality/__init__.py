"""How right the results are, beside baselines. `make eval` prints the tables."""
