import pytest
from hypothesis import HealthCheck, settings

from sentivar_spark.session import spark_session

settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def spark():
    with spark_session() as session:
        yield session
