"""`sentivar train` for spark-submit, with the same options."""

from sentivar_spark.cli import train

if __name__ == "__main__":
    train()
