"""RCB-LDA's Gibbs sweeps over the candidates and the foreground posts (Tan et al. 2014, sections 2.3 and 2.4).

A token draws its topic with the candidate summed out, and then its candidate given that topic. This samples the joint
block of equation 6 exactly, at a cost of topics plus candidates rather than topics times candidates.
"""

from typing import NamedTuple

import numpy as np

from sentivar_kernels.corpus import Corpus
from sentivar_kernels.gibbs import (
    ZERO,
    Post,
    Priors,
    TopicCounts,
    begin_post,
    count,
    end_post,
    fetch_row,
    new_post,
    own_weight,
    pick,
    side_scale,
    sides,
    uniforms,
    weigh,
)
from sentivar_kernels.jit import kernel, step
from sentivar_kernels.lanes import WIDTH, load, store


class CandidateCounts(NamedTuple):
    """These are the counts Φ + Ω: each candidate's own tokens, plus the foreground tokens associated with it."""

    by_topic: np.ndarray  # int32, shape (candidates, foreground topics)
    totals: np.ndarray  # int32, shape (candidates,)


class Choices(NamedTuple):
    """These arrays hold each foreground token's topic and candidate. The candidate is ignored in a background topic."""

    topics: np.ndarray
    candidates: np.ndarray


class Blend(NamedTuple):
    """A blend is the current post's mixture of candidates, with `t` for the post, `c` a candidate and `k` a topic."""

    uses: np.ndarray  # R[t, c]: the post's tokens that are associated with each candidate
    scales: np.ndarray  # (R[t, c] + αγ) / (n[c] + Kf·αθ)
    topics: np.ndarray  # Σc scales[c] · (n[c, k] + αθ)


@step
def _rescale(blend: Blend, candidates: CandidateCounts, priors: Priors, candidate: int) -> None:
    """Update one candidate's contribution to the blend after its counts have changed."""
    in_post = np.float32(blend.uses[candidate]) + priors.candidate
    scale = in_post / (np.float32(candidates.totals[candidate]) + priors.foreground_sum)
    for at in range(0, sides(priors)[0], WIDTH):
        shares = load(candidates.by_topic, candidate * priors.split + at) + load(priors.topic, at)
        store(blend.topics, at, load(blend.topics, at) + shares * (scale - blend.scales[candidate]))
    blend.scales[candidate] = scale


@step
def _associate(blend: Blend, candidates: CandidateCounts, priors: Priors, choice: tuple[int, int], change: int) -> None:
    """Add a token to the (candidate, topic) pair `choice` if `change` is 1, or remove it if `change` is -1."""
    candidate, topic = choice
    blend.uses[candidate] += change
    candidates.totals[candidate] += change
    _rescale(blend, candidates, priors, candidate)
    candidates.by_topic[candidate, topic] += change
    blend.topics[topic] += np.float32(change) * blend.scales[candidate]


@step
def _use_blend(post: Post, blend: Blend, counts: TopicCounts, priors: Priors) -> None:
    """Set the post's foreground factors from its blend of candidates, which replaces its own topic counts."""
    for at in range(0, sides(priors)[0], WIDTH):
        store(post.factors, at, load(blend.topics, at) / (load(counts.totals, at) + priors.word_sum))


@step
def _pick_candidate(blend: Blend, candidates: CandidateCounts, priors: Priors, topic: int, draw: np.float32) -> int:
    """Draw a token's candidate given its topic. `draw` is a uniform random number in [0, 1)."""
    threshold, passed = draw * blend.topics[topic], 0
    for candidate in range(len(blend.uses) - 1):
        threshold -= blend.scales[candidate] * (np.float32(candidates.by_topic[candidate, topic]) + priors.topic[topic])
        passed += threshold >= 0
    return passed


@kernel
def sweep_candidates(
    corpus: Corpus, topics: np.ndarray, candidates: CandidateCounts, counts: TopicCounts, priors: Priors, key: np.uint64
) -> None:
    """Redraw the topic of every token of the candidates' own texts, by equation 4."""
    foreground = (0, priors.split)
    post = new_post(len(counts.totals))
    for candidate in range(len(corpus.starts) - 1):
        post.counts[: priors.split] = candidates.by_topic[candidate]
        begin_post(post, topics[:0], counts, priors, 0)
        for token in range(corpus.starts[candidate], corpus.starts[candidate + 1]):
            word, old = corpus.words[token], topics[token]
            count(post, counts, priors, word, old, -1)
            threshold = uniforms(key, token)[0] * weigh(post, counts, priors, word, foreground, -1)
            topics[token] = pick(post, foreground, threshold, old)
            count(post, counts, priors, word, topics[token], 1)
        candidates.by_topic[candidate] = post.counts[: priors.split]


@kernel
def sweep_associations(
    corpus: Corpus, choices: Choices, candidates: CandidateCounts, counts: TopicCounts, priors: Priors, key: np.uint64
) -> None:
    """Redraw the side, candidate and topic of every foreground token jointly, by equations 6 and 7."""
    size = len(candidates.totals)
    post = new_post(len(counts.totals))
    blend = Blend(np.zeros(size, np.int32), np.zeros(size, np.float32), np.zeros(priors.split, np.float32))
    foreground, background = (0, sides(priors)[0]), sides(priors)
    for index in range(len(corpus.starts) - 1):
        start, stop = corpus.starts[index], corpus.starts[index + 1]
        in_foreground = begin_post(post, choices.topics[start:stop], counts, priors, priors.split)
        # The blend is built anew for each post, so that rounding errors don't pile up.
        blend.uses[:], blend.scales[:], blend.topics[:] = 0, 0, 0
        for token in range(start, stop):
            blend.uses[choices.candidates[token]] += choices.topics[token] < priors.split
        for candidate in range(size):
            _rescale(blend, candidates, priors, candidate)
        _use_blend(post, blend, counts, priors)

        for token in range(start, stop):
            fetch_row(corpus, counts, np.uint64(token + 2), (0, background[1]))
            word, old = corpus.words[token], choices.topics[token]
            associated = old < priors.split
            others = in_foreground - associated
            foreground_scale = side_scale(priors, others, np.float32(size) * priors.candidate)
            background_scale = side_scale(priors, stop - start - 1 - others, priors.background_sum)
            if associated:  # Through its candidate, this token affects every foreground weight, so remove it first.
                count(post, counts, priors, word, old, -1)
                _associate(blend, candidates, priors, (choices.candidates[token], old), -1)
                _use_blend(post, blend, counts, priors)

            own = ZERO if associated else background_scale * own_weight(post, counts, priors, word, old)
            foreground_weight = foreground_scale * weigh(post, counts, priors, word, foreground, -1)
            background_weight = background_scale * weigh(post, counts, priors, word, background, old)
            draw, second_draw = uniforms(key, token)
            threshold = draw * (own + foreground_weight + background_weight) - own
            if threshold < 0:
                continue

            if not associated:
                count(post, counts, priors, word, old, -1)
            if threshold < foreground_weight:
                new = pick(post, foreground, threshold / foreground_scale, old)
            else:
                new = pick(post, background, (threshold - foreground_weight) / background_scale, old)
            count(post, counts, priors, word, new, 1)
            choices.topics[token] = new
            in_foreground = others + (new < priors.split)
            if new < priors.split:
                choices.candidates[token] = _pick_candidate(blend, candidates, priors, new, second_draw)
                _associate(blend, candidates, priors, (choices.candidates[token], new), 1)
                _use_blend(post, blend, counts, priors)
        end_post(post, choices.topics[start:stop])
