"""A seeded generator of tweets in SNAP's format, at any size."""

import random
import re
from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache
from itertools import islice

from isal import igzip

from sentivar_spark.demo import script
from sentivar_spark.settings import DemoSettings, RunSettings
from sentivar_spark.store.storage import Location

TARGET_SHARE = 0.06
FOREIGN_SHARE, UNTITLED_SHARE, REPEATED_SHARE = 0.01, 0.005, 0.005
AUTHORS = 50_000


def write_demo(settings: DemoSettings) -> RunSettings:
    """Write the tweets into the output folder, and return the settings that analyse them."""
    file = Location.of(settings.output) / "demo-tweets.txt.gz"
    with file.replace() as raw, igzip.IGzipFile(fileobj=raw, mode="wb", mtime=0) as stream:
        stream.write(f"total number:{settings.tweets}\n".encode())
        pending = records(settings.tweets, settings.seed)
        while chunk := "".join(islice(pending, 10_000)):
            stream.write(chunk.encode())
    path = f"{settings.output}/{file.name}"
    return RunSettings(input=(path,), target=tuple(script.SUBJECTS), output=settings.output, seed=settings.seed)


def records(count: int, seed: int) -> Iterator[str]:
    """Yield `count` records, spread evenly over the days."""
    generator, record = random.Random(seed), ""
    for number in range(count):
        days, seconds = divmod(number * script.DAYS * 86400 // count, 86400)
        day = script.FIRST_DAY + timedelta(days)
        if not record or generator.random() > REPEATED_SHARE:
            time = f"{day} {seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
            record = (
                f"T\t{time}\nU\thttp://twitter.com/demo{generator.randrange(AUTHORS)}\nW\t{_tweet(day, generator)}\n\n"
            )
        yield record


def _tweet(day: date, generator: random.Random) -> str:
    """Make a tweet. One random number decides whether it is on an event, on a target's everyday talk or on neither."""
    draw = generator.random() / TARGET_SHARE
    for event in script.EVENTS:
        if 0 <= (day - event.first_day).days < event.days and (draw := draw - event.size) < 0:
            return _say(
                f"{script.OPENINGS} {event.clauses[0]} {script.ENDINGS}. {event.clauses[1]}", event.target, generator
            )
    target = next(islice(script.SUBJECTS, int(draw), None), None)
    if generator.random() < (FOREIGN_SHARE if target else UNTITLED_SHARE):
        return _say(script.FOREIGN, target, generator) if target else "No Post Title"
    (sentiment,) = generator.choices(list(script.USUAL_MIX), list(script.USUAL_MIX.values()))
    subject = script.SUBJECTS[target] if target else script.ELSEWHERE
    return _say(f"{script.OPENINGS} {subject} {script.OPINIONS[sentiment]} {script.ENDINGS}", target or "", generator)


def _say(template: str, target: str, generator: random.Random) -> str:
    text = "".join([generator.choice(options) for options in _choices(template)])
    return " ".join(text.replace("TARGET", target).split()).replace(" .", ".")


@cache
def _choices(template: str) -> list[list[str]]:
    return [part.split("|") for part in re.split("[{}]", template)]
