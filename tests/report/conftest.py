import pandas as pd
import pytest

from sentivar_spark import commands
from tests.report.hostile import MARKUP, TARGET
from tests.talk import usual_day


@pytest.fixture(scope="package")
def hostile(spark, tmp_path_factory):
    """A run in which the posts, their authors and links, a target and a file's name all try to be more than text."""
    folder = tmp_path_factory.mktemp("hostile")
    events = {6: "battery", 12: "roaming"}
    posts = pd.concat(usual_day(number, event=events.get(number)) for number in range(1, 13) if number != 3)
    posts["text"] = "=1+1 " + posts["text"] + f" {MARKUP}"
    posts["author"] = "@" + posts["author"] + MARKUP
    posts["url"] = [
        f'https://example.org/{at}"onclick="injected=1' if at % 9 else "javascript:injected=1"
        for at in range(len(posts))
    ]
    posts.to_csv(folder / "<img src=x onerror=injected=1>\x1b[2J.csv", index=False)
    (folder / "<b id=injected>.txt").touch()
    options = {"input": list(folder.iterdir()), "target": f"{TARGET}=nimbo", "label_column": "label"}
    return commands.run(**options, output=folder / "out"), folder
