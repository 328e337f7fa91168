"""The three ways of searching a foreground for subjects: the default, the paper's, and by the user's own candidates."""

from typing import ClassVar

import msgspec


class Search(msgspec.Struct, frozen=True, tag=True):
    as_paper: ClassVar[bool] = False


class TestedSearch(Search, frozen=True):
    pass


class PaperSearch(Search, frozen=True):
    as_paper: ClassVar[bool] = True


class GivenSearch(Search, frozen=True):
    candidates: tuple[str, ...]
