import re
from pathlib import Path

from sentivar_spark import label_texts, settings

DOCS = Path(__file__).parents[1] / "docs"


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


def test_the_python_examples_run(spark):
    names = {"tweets": spark.sql("select 'I love my Apple laptop' text, timestamp '2020-01-01' time")}
    for example in examples("python.md", "python"):
        exec(example, names)
    assert [(post.target, post.sentiment) for post in names["posts"].collect()] == [("apple", "positive")]
    assert names["reasons"].count() == 0
    assert label_texts(["What a lovely day", "The train is at noon", "Worst trip ever"]) == [
        "positive",
        "neutral",
        "negative",
    ]


def test_the_settings_example_loads(tmp_path):
    (tmp_path / "a.toml").write_text(examples("settings.md", "toml")[0])
    assert settings.load(settings.RunSettings, str(tmp_path / "a.toml"), {}).timezone == "Europe/London"
