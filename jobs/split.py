"""`sentivar split` for spark-submit, with the same options."""

from sentivar_spark.cli import split

if __name__ == "__main__":
    split()
