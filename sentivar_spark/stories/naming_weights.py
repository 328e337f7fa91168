"""The weights by which a subject's name is chosen, with what each trades off. They were set by reading real names."""

from dataclasses import dataclass


@dataclass(frozen=True)
class NamingWeights:
    """What a name gains and loses by each of its traits. The name with the highest sum is chosen."""

    # Where a name is looked for.
    characters: int = 7_000
    """The characters of the most central texts that are searched. More offer better phrases, and take longer."""
    characters_of_text: int = 600
    """The most of them that one text gives. With more, fewer long documents are read."""

    # The words that it should have.
    leading_words: int = 10
    """The strongest words of a subject, which a name gains by having. With more, the strongest count for less."""
    tag_or_figure: float = 0.3
    """What a tag or a figure with a decimal point counts for among them. They tell a stranger less than plain words."""
    cashtag: float = 0.6
    """What a word counts for if it is written as a cashtag. Those come in lists, whatever a post is about."""
    breadth: float = 0.3
    """A word's strength is multiplied by its share of the texts to this power. With more, rare news loses to themes."""
    coverage: float = 2.4
    """The gain from having all the leading words. With more, names are longer and less grammatical."""
    lead: float = 1.0
    """The further gain from the strongest word, and from any that is nearly as strong."""

    # Its form.
    grammar: float = 0.6
    """The weight of the log probability that it can stand alone. With more, names are safer and tell less."""
    clause: float = 0.45
    """The gain from being a clause, which says what happened. With more, names take sides on broad subjects."""
    backed_share: float = 0.03
    """A clause with a word that under this share of the other texts has is one post's claim, and gains nothing."""
    command: float = 0.1
    """The gain from being a command, as petitions and slogans are. With more, a verb may lose its subject."""
    opening: float = 0.15
    """The gain from opening a sentence, which is where the main claim usually is."""
    closing: float = 0.1
    """The gain from closing one, so that nothing that qualifies it is lost."""
    dangling: float = 0.25
    """The cost of starting with a word such as `so`, or ending at an `'s`, before `to` or one word short."""
    copied: float = 0.9
    """The gain from being in all the posts, as a petition is. Fewer posts get their share, and a noun phrase half."""
    plain: float = 0.3
    """The gain from having a leading word that is no name, and so may tell what happened and not just to whom."""
    target: float = 0.2
    """The gain from having the target's name, which is often who did the thing. With more, names are longer."""
    split: float = 0.5
    """The cost of starting or ending between two words that all the texts have together, such as those of a name."""

    # Its truth, and how easily it is read.
    untrue: float = 0.25
    """The cost of a word that no other text has. With more, names are truer of all the posts and vaguer."""
    true_share: float = 0.35
    """The share of the texts at which a word is free of that cost."""
    own_wording: float = 0.05
    """The cost of two words in a row that no other text has. With more, names are set phrases, and shorter."""
    word: float = 0.01
    """The cost of any word, which leaves out those that add nothing."""
    pronoun: float = 0.25
    """The cost of a word that needs a context. It is tripled for the first word."""
    clutter: float = 0.2
    """The cost of a comma, a tag, a decimal or a repeated word. With more, plain words win even if they are weaker."""
    short: tuple[float, ...] = (0.9, 0.45, 0.15)
    """The costs of having only one, two and three words, which seldom tell a stranger enough."""
    doubt: float = 0.6
    """The cost of coming from a question, or from after a denial or a condition, where the post may not claim it.
    A denial within the name costs as much, unless most of the posts have one."""
    join: float = 1.0
    """The cost of being two phrases. With less, more names have all the main words and fewer read as a sentence."""


WEIGHTS = NamingWeights()
