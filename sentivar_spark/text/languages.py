"""The languages that Sentivar can stem, and the token by which a post's tokens say which one they are in."""

from functools import cache
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from sentivar_spark.errors import UsageError
from sentivar_spark.settings import nearest


class Language(NamedTuple):
    code: str
    """Its ISO 639-1 code."""
    name: str
    """Its name in lower case, which is also its Snowball stemmer's."""
    kin: tuple[str, ...] = ()
    """The codes of languages so near to it that their posts and their stop words count as its own."""
    elides: bool = False
    """Whether it joins articles and pronouns to the next word, as in l'application."""

    @property
    def is_english(self) -> bool:
        return self.code == "en"

    def tag(self, tokens: pa.Array) -> pa.Array:
        """End each string of tokens with one such as `<de>`, so that every later step knows the language.

        English has no tag.
        """
        tag, nothing = (pa.scalar(text, tokens.type) for text in (f" <{self.code}>", ""))
        return tokens if self.is_english else pc.binary_join_element_wise(tokens, tag, nothing)


ENGLISH = Language("en", "english")
LANGUAGES = (
    Language("ar", "arabic", ("ary", "arz")),
    Language("hy", "armenian"),
    Language("eu", "basque"),
    Language("ca", "catalan", elides=True),
    Language("cs", "czech"),
    Language("da", "danish"),
    Language("nl", "dutch"),
    ENGLISH,
    Language("eo", "esperanto"),
    Language("et", "estonian"),
    Language("fi", "finnish"),
    Language("fr", "french", elides=True),
    Language("de", "german"),
    Language("el", "greek", ("grc",)),
    Language("hi", "hindi"),
    Language("hu", "hungarian"),
    Language("id", "indonesian", ("ms",)),
    Language("ga", "irish"),
    Language("it", "italian", elides=True),
    Language("lt", "lithuanian"),
    Language("ne", "nepali"),
    Language("no", "norwegian", ("nn",)),
    Language("fa", "persian"),
    Language("pl", "polish"),
    Language("pt", "portuguese"),
    Language("ro", "romanian"),
    Language("ru", "russian"),
    Language("sr", "serbian", ("hr", "bs")),
    Language("st", "sesotho", ("nso",)),
    Language("es", "spanish"),
    Language("sv", "swedish"),
    Language("ta", "tamil"),
    Language("tr", "turkish"),
    Language("yi", "yiddish", ("he", "hbo")),  # The detector knows only its script.
)


def language_named(name: str) -> Language:
    """Return the language with this code or English name, in any letter case. A region, as in `pt-BR`, is ignored."""
    known = _by_name()
    if (plain := name.strip().lower().replace("_", "-").partition("-")[0]) not in known:
        raise UsageError(
            f"{name!r} is not a valid language. {nearest(plain, ['any', *(own.name for own in LANGUAGES)])}"
        )
    return known[plain]


def language_of(tokens: pa.Array) -> Language:
    """Return the language of some posts, by the tag on the first one's tokens."""
    last = (tokens[0].as_py() or "").rpartition(" ")[2] if len(tokens) else ""
    return _by_name().get(last[1:-1], ENGLISH) if last.startswith("<") else ENGLISH


@cache
def _by_name() -> dict[str, Language]:
    return {name: language for language in LANGUAGES for name in (language.code, language.name)}
