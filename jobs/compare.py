"""`sentivar compare` for spark-submit, with the same options."""

from sentivar_spark.cli import compare

if __name__ == "__main__":
    compare()
