"""Speed, beside peers and at scale. `make bench` and `make scale` print the tables."""
