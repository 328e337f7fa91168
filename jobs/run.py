"""`sentivar run` for spark-submit, with the same options."""

from sentivar_spark.cli import run

if __name__ == "__main__":
    run()
