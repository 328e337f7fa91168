"""The leading themes of a variation, which are shown, as untested, where stories account for little of it."""

import numpy as np
import pandas as pd

from sentivar_spark.schema.reasons import Theme
from sentivar_spark.stories.fitted import Profile, profile_of
from sentivar_spark.stories.search import Contrast
from sentivar_spark.stories.tuning import TUNING
from sentivar_spark.stories.wording import put_in_words
from sentivar_spark.text.content import copy_keys


def leading_themes(foreground: pd.DataFrame, background: pd.DataFrame, total: int) -> list[Theme]:
    """Describe the posts that have each of the words that rose most. The foreground is a sample of `total` posts.

    If no word is in two of the foreground's texts, all its posts make one theme.
    """
    contrast = Contrast.of(foreground, background)
    foreground = foreground.assign(copy=copy_keys(contrast.texts.tokens)[contrast.foreground])
    groups: list[tuple[np.ndarray, Profile]] = []
    if evidence := contrast.evidence():
        is_free = np.ones(len(evidence.posts), bool)
        for _ in range(TUNING.themes):
            is_shared = (evidence.foreground * is_free) @ evidence.words > 1
            p_values = np.where(is_shared, evidence.p_values(evidence.words, is_free), 1)
            if p_values.min() == 1:
                break
            members = is_free & (evidence.words[:, [p_values.argmin()]].sum(axis=1) > 0)
            is_free &= ~members
            is_member = foreground["copy"].isin(contrast.texts.copies[evidence.posts[members]]).to_numpy()
            groups.append((is_member, profile_of(evidence, members)))
    themes = []
    for is_member, profile in groups or [(np.ones(len(foreground), bool), Profile({}, {}, []))]:
        posts = round(total * is_member.mean())
        wording = put_in_words(foreground[is_member].head(TUNING.wording_sample), profile, posts)
        themes.append(
            Theme(name=wording.name, words=wording.words, text=wording.text, examples=wording.examples, posts=posts)
        )
    return themes
