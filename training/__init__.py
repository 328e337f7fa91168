"""Scripts that rebuild the models in the package. Nothing here is installed."""
