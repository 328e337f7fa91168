"""Parse the training texts with spaCy, and list the runs of words in each passage that can stand alone.

This is the teacher of `training.grammar`. It needs spaCy and its `en_core_web_md`, and no other dependency.
"""

import argparse
import gzip
import json
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

import spacy
from spacy.tokens import Doc, Token

from sentivar_spark.text.passages import CUT_OFF, is_headline, is_tag, joined, passages_of

SETS = {"train-news": 9_000, "train-finance": 13_000, "train-semeval": 50_000, "train-reddit": 15_000}  # Rows of each.
EDITED_SETS = ("train-news", "train-finance")
MOST_TOKENS = 20
CLAUSE, NOUN_PHRASE, COMMAND = 1, 2, 3

SUBJECTS = {"nsubj", "nsubjpass", "csubj", "expl"}
COMPLEMENTS = {"dobj", "attr", "acomp", "oprd", "xcomp", "ccomp", "pobj", "pcomp", "dative"}
MODIFIERS = {"compound", "nummod", "poss", "case", "quantmod", "nmod", "amod", "det"}
NEEDED = SUBJECTS | COMPLEMENTS | MODIFIERS | {"aux", "auxpass", "neg", "prt"}
CONDITIONS = {"if", "unless", "whether", "until"}
DENIALS = {"no", "not", "never", "neither", "nor", "without", "false", "fake"}


def read_passages(data: Path) -> Iterator[tuple[str, list[str]]]:
    """Yield the set and the words of each different passage that a parser can read, with tags made plain words."""
    seen = set()
    for name, most in SETS.items():
        with gzip.open(data / "sentiment" / f"{name}.tsv.gz", "rt", encoding="utf-8") as file:
            texts = [line.rstrip("\n").split("\t")[2] for line in file][1 : most + 1]
        for words in (list(passage.words) for text in texts for passage in passages_of(text)):
            while words and is_tag(words[-1]):
                words.pop()
            words = [word[1:].capitalize() if word[0] == "@" else word.lstrip("#").replace("’", "'") for word in words]
            is_readable = words and all(words) and CUT_OFF not in words and not (len(words) > 4 and is_headline(words))
            if is_readable and joined(words) not in seen:
                seen.add(joined(words))
                yield name, words


def kind_of(head: Token) -> int:
    """Return the kind of phrase that a token heads, or 0 if the phrase would mislead or puzzle on its own."""
    if head.pos_ in ("NOUN", "PROPN"):
        return NOUN_PHRASE if head.dep_ not in ("compound", "nmod", "amod", "poss") else 0
    if head.pos_ not in ("VERB", "AUX") or head.dep_ in ("relcl", "aux", "auxpass"):
        return 0
    if any(child.lower_ in CONDITIONS or child.tag_[0] == "W" for child in head.lefts if child.dep_ != "advcl"):
        return 0
    if head.dep_ == "ccomp" and any(child.dep_ == "neg" for child in head.head.children):
        return 0
    if subjects := [child for child in head.children if child.dep_ in SUBJECTS]:
        helpers = [child for child in head.children if child.dep_ in ("aux", "auxpass")]
        is_finite = head.dep_ == "ROOT" or any(verb.tag_ in ("VBD", "VBZ", "VBP", "MD") for verb in (head, *helpers))
        return CLAUSE if is_finite and all(verb.i > subjects[0].i for verb in (head, *helpers)) else 0
    is_bare = head.tag_ == "VB" and not any(child.tag_ in ("TO", "MD") for child in head.lefts)
    return COMMAND if is_bare and head.dep_ == "ROOT" else 0


def is_needed(token: Token) -> bool:
    """Return whether a phrase that has a token's head is incomplete without the token."""
    head = token.head
    if token.dep_ in ("prep", "agent", "advcl", "advmod", "npadvmod") and token.i > head.i:
        is_first = not any(other.i < token.i and not other.is_punct for other in head.rights)
        return token.lower_ == "of" or (is_first and head.pos_ in ("VERB", "AUX", "ADJ", "ADV", "ADP"))
    if token.dep_ == "conj":
        return any(other.lower_ in ("between", "both", "either") for other in (head.head, *head.lefts))
    return token.dep_ in NEEDED or (token.dep_ == "acl" and token.left_edge.lower_ in ("that", "to"))


def whole_spans(doc: Doc) -> Iterator[tuple[int, int, int]]:
    """Yield the first token, the last token and the kind of each span that is a head with all that it needs."""
    heads, kinds = [token.head.i for token in doc], [kind_of(token) for token in doc]
    needs = [[child.i for child in token.children if is_needed(child)] for token in doc]
    can_end = [_can_end(token) for token in doc]
    for first in (token.i for token in doc if token.pos_ not in ("PUNCT", "CCONJ", "SCONJ", "ADP", "PART")):
        spared = _spared(doc[first])
        for last in range(first, min(first + MOST_TOKENS, len(doc))):
            inside = range(first, last + 1)
            tops = [at for at in inside if heads[at] == at or heads[at] not in inside] if can_end[last] else []
            if len(tops) == 1 and all(need in inside or need in spared for at in inside for need in needs[at]):
                yield first, last, kinds[tops[0]]


def _can_end(token: Token) -> bool:
    return token.dep_ == "prt" or token.pos_ not in ("PUNCT", "CCONJ", "SCONJ", "ADP", "PART", "DET", "AUX")


def _spared(first: Token) -> set[int]:
    """Return the words before a phrase that it can do without: an article, adjectives, or a person's titles."""
    starts_name = first.ent_iob_ == "B" and first.ent_type_ == "PERSON"
    if first.ent_iob_ == "I" and first.nbor(-1).lower_ != "the":
        return set()
    noun = first
    while noun.dep_ in MODIFIERS:
        noun = noun.head
    before = first.doc[noun.left_edge.i : first.i]
    spare = MODIFIERS if starts_name else {"det", "amod", "poss", "case"}
    return {token.i for token in before if token.dep_ in spare and token.lower_ not in DENIALS}


def predicates(doc: Doc) -> Iterator[list[str]]:
    """Yield the words of each verb with all that follows from it, as a passage of its own.

    The texts have few commands, and few sentences that lack a subject. These teach the network to tell the two apart.
    """
    for verb in (token for token in doc[1:] if token.pos_ == "VERB" and token.tag_ in ("VB", "VBZ")):
        for words, _ in passages_of(doc[verb.i : verb.right_edge.i + 1].text)[:1]:
            if len(words) > 2:
                yield [words[0].capitalize(), *words[1:]]


def labelled(words: list[str], doc: Doc) -> dict[str, object]:
    """Return a passage's spans, numbered by its own words, and whether its first word is a name."""
    stops = [stop - 1 for stop in accumulate(len(word) + (word != ",") for word in words)]
    starting = {stop - len(word): at for at, (word, stop) in enumerate(zip(words, stops, strict=True))}
    ending = {stop: at for at, stop in enumerate(stops)}
    spans = [
        (starting.get(doc[first].idx), ending.get(doc[last].idx + len(doc[last])), kind)
        for first, last, kind in whole_spans(doc)
        if kind
    ]
    nouns = [starting.get(token.idx) for token in doc if token.pos_ in ("NOUN", "PROPN")]
    return {
        "words": words,
        "spans": [span for span in spans if None not in span],
        "nouns": [at for at in nouns if at is not None],
        "starts_with_name": doc[0].pos_ == "PROPN",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    passages = list(read_passages(arguments.data))
    pipe = spacy.load("en_core_web_md", exclude=["lemmatizer"]).pipe
    derived: list[list[str]] = []
    arguments.output.parent.mkdir(parents=True, exist_ok=True)
    with arguments.output.open("w", encoding="utf-8") as file:
        for (name, words), doc in zip(passages, pipe(joined(words) for _, words in passages), strict=True):
            print(json.dumps({"is_edited": name in EDITED_SETS, **labelled(words, doc)}), file=file)
            derived += predicates(doc) if name in EDITED_SETS else []
        for words, doc in zip(derived, pipe(map(joined, derived)), strict=True):
            print(json.dumps({"is_edited": False, **labelled(words, doc)}), file=file)


if __name__ == "__main__":
    main()
