import pytest
from hypothesis import HealthCheck, settings

from sentivar_spark.demo.tweets import write_demo
from sentivar_spark.settings import DemoSettings
from sentivar_spark.spark.session import spark_session
from sentivar_spark.workflows.run import run

settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def spark():
    with spark_session() as session:
        yield session


@pytest.fixture(scope="session")
def demo(spark, tmp_path_factory):
    """The settings of a finished run of the demo."""
    options = write_demo(DemoSettings(output=str(tmp_path_factory.mktemp("demo")), tweets=120_000))
    run(options)
    return options
