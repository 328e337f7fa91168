"""The papers' three models, as plain classes that fit on lists of tokens. None needs Spark."""

from sentivar_spark.models.chain import Hyperparameters
from sentivar_spark.models.fblda import FBLDA
from sentivar_spark.models.rcblda import RCBLDA
from sentivar_spark.models.tsm import TSM

__all__ = ["FBLDA", "RCBLDA", "TSM", "Hyperparameters"]
