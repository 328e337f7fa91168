"""`sentivar facets` for spark-submit, with the same options."""

from sentivar_spark.cli import facets

if __name__ == "__main__":
    facets()
