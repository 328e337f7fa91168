"""How reasons are looked for."""

from typing import NamedTuple


class Method(NamedTuple):
    seed: int = 0
    as_paper: bool = False
    is_comparison: bool = False  # Of two collections, where there is no time, no sentiment and only one fit.
    candidates: tuple[str, ...] = ()  # The user's own

    @property
    def sweeps(self) -> int:
        """Topics that start from risen words, and only propose, need few. Topics that people will read need more."""
        return 200 if self.as_paper or self.is_comparison else 30

    @property
    def keeps_all(self) -> bool:
        """Whether candidates are reported even if chance could explain them."""
        return self.as_paper or bool(self.candidates)
