"""FB-LDA's Gibbs sweeps (Tan et al. 2014, section 2.2). RCB-LDA uses the same sweep for its background posts.

Each step of a draw depends on the one before, so drawing one token at a time leaves the processor mostly idle. Several
posts are therefore interleaved: each round proposes a topic for one token of every post, and then accepts the proposals
in order. Rejection sampling keeps the draws exact:

- A topic's weight is divided by its floor, a lower bound on its token count that seldom changes, instead of by the
  count itself. This overstates the weight slightly, and the proposal is rejected with the probability that corrects for
  it.
- A proposal is redrawn if, earlier in the round, a floor changed or another token of the same word was drawn.
"""

from typing import NamedTuple

import numpy as np

from sentivar_kernels.corpus import Corpus
from sentivar_kernels.gibbs import ZERO, Priors, TopicCounts, fetch_row, side_scale, sides, uniforms
from sentivar_kernels.jit import kernel, step
from sentivar_kernels.lanes import WIDTH, count_at_most, load, load_less_one, running_total, spread, store

TURNS = 8  # The number of posts that are interleaved
ONE = np.float32(1)
STAMPS = 4096  # The size of the table that detects a word drawn twice in one round. A collision only costs a redraw.

# The state of one interleaved post:
#   token, stop: the positions in the corpus of its current token and of its end
#   word, old, new: the current token's word, its present topic and its proposed topic
#   others, foreground: the number of the post's other tokens, and how many of those are in foreground topics
#   scale: the factor on the foreground topics' weights, relative to the background topics'
#   accepting: the uniform random number that decides whether the proposal is accepted
TURN = np.dtype(
    [(name, "u8") for name in ("token", "stop", "word", "old", "new")]
    + [(name, "i4") for name in ("others", "foreground")]
    + [(name, "f4") for name in ("scale", "accepting")]
)


class Space(NamedTuple):
    """These working arrays are allocated once for each sweep."""

    turns: np.ndarray  # dtype `TURN`, shape (TURNS,)
    in_post: np.ndarray  # int32, (TURNS, topics) flattened: the topic counts of each post's other tokens
    sums: np.ndarray  # float32, (TURNS, topics) flattened: cumulative weights, summed separately in each lane
    lanes: np.ndarray  # float32, shape (2·WIDTH,): WIDTH zeros, then the cumulative sum of the lanes' total weights
    floors: np.ndarray  # int32, shape (topics,): a lower bound on each topic's token count
    inverses: np.ndarray  # float32, shape (topics,): 1 / (floor + V·β)
    stamps: np.ndarray  # int64, indexed by word modulo STAMPS: the last round in which such a word was drawn


@kernel
def sweep_foreground(corpus: Corpus, topics: np.ndarray, counts: TopicCounts, priors: Priors, key: np.uint64) -> None:
    """Redraw the side and topic of every foreground token jointly, from the conditional of equation 1."""
    _sweep(corpus, topics, counts, priors, key, _new_space(counts, priors), 0)


@kernel
def sweep_background(corpus: Corpus, topics: np.ndarray, counts: TopicCounts, priors: Priors, key: np.uint64) -> None:
    """Redraw the topic of every token of the background posts, by equation 5."""
    _sweep(corpus, topics, counts, priors, key, _new_space(counts, priors), sides(priors)[0])


@kernel
def _new_space(counts: TopicCounts, priors: Priors) -> Space:
    width = len(counts.totals)
    of_turns = np.zeros(TURNS, TURN), np.zeros(TURNS * width, np.int32), np.zeros(TURNS * width, np.float32)
    of_topics = np.zeros(width, np.int32), np.zeros(width, np.float32)
    space = Space(*of_turns, np.zeros(2 * WIDTH, np.float32), *of_topics, np.zeros(STAMPS, np.int64))
    for topic in range(width):
        _lay_floor(space, counts, priors, topic)
    return space


@step
def _sweep(
    corpus: Corpus, topics: np.ndarray, counts: TopicCounts, priors: Priors, key: np.uint64, space: Space, first: int
) -> None:
    """Redraw every token's topic from among the topics numbered `first` and above."""
    post, draws, rounds = 0, 0, 0
    while True:
        rounds, is_busy = rounds + 1, False
        for place in range(TURNS):
            turn = space.turns[place]
            while turn.token == turn.stop and post + 1 < len(corpus.starts):
                _begin_post(space, priors, place, topics, corpus.starts[post], corpus.starts[post + 1])
                post += 1
            if turn.token < turn.stop:
                is_busy = True
                _take_up(space, corpus, topics, counts, priors, place, first)
        if not is_busy:
            return
        for place in range(TURNS):
            _weigh(space, counts, priors, place, first)
        for place in range(TURNS):
            _propose(space, priors, place, first, uniforms(key, draws + place))
        draws += TURNS

        is_stale = False
        for place in range(TURNS):
            turn = space.turns[place]
            if turn.token == turn.stop:
                continue
            counts.totals[turn.old] -= 1
            if counts.totals[turn.old] < space.floors[turn.old]:
                _lay_floor(space, counts, priors, turn.old)
                is_stale = True
            stamp = turn.word % np.uint64(STAMPS)
            again, space.stamps[stamp] = is_stale or space.stamps[stamp] == rounds, rounds
            while again or not _is_accepted(space, counts, priors, place):
                if not again:
                    _lay_floor(space, counts, priors, turn.new)
                    is_stale = True
                _weigh(space, counts, priors, place, first)
                _propose(space, priors, place, first, uniforms(key, draws))
                draws, again = draws + 1, False
            _put_back(space, topics, counts, priors, place)


@step
def _begin_post(space: Space, priors: Priors, place: int, topics: np.ndarray, start: int, stop: int) -> None:
    """Load the post with tokens `start:stop` into turn number `place`, and count its topics."""
    (split, width), turn = sides(priors), space.turns[place]
    own, foreground = np.uint64(place * width), 0
    for topic in range(width):
        space.in_post[own + np.uint64(topic)] = 0
    for token in range(start, stop):
        space.in_post[own + topics[np.uint64(token)]] += 1
        foreground += topics[np.uint64(token)] < split
    turn.token, turn.stop, turn.others, turn.foreground = start, stop, stop - start - 1, foreground


@step
def _take_up(
    space: Space, corpus: Corpus, topics: np.ndarray, counts: TopicCounts, priors: Priors, place: int, first: int
) -> None:
    """Read the turn's current token, and remove it from the post's own topic counts."""
    (split, width), turn = sides(priors), space.turns[place]
    turn.word, turn.old = corpus.words[turn.token], topics[turn.token]
    fetch_row(corpus, counts, turn.token + np.uint64(1), (first, width))
    space.in_post[np.uint64(place * width) + turn.old] -= 1
    if first == 0:
        turn.foreground -= turn.old < split
        background_scale = side_scale(priors, turn.others - turn.foreground, priors.background_sum)
        turn.scale = side_scale(priors, turn.foreground, priors.foreground_sum) / background_scale


@step
def _weigh(space: Space, counts: TopicCounts, priors: Priors, place: int, first: int) -> None:
    """Fill `space.sums` with the cumulative proposal weights of the turn's current token."""
    (split, width), turn = sides(priors), space.turns[place]
    running = spread(ZERO)
    for at in range(first, width, WIDTH):
        in_word = load_less_one(counts.by_word, np.int64(turn.word) * width + at, np.int64(turn.old) - at) + priors.word
        factors = (load(space.in_post, place * width + at) + load(priors.topic, at)) * load(space.inverses, at)
        running = running + (in_word * factors * turn.scale if at < split else in_word * factors)
        store(space.sums, place * width + at, running)


@step
def _propose(space: Space, priors: Priors, place: int, first: int, draws: tuple[np.float32, np.float32]) -> None:
    """Propose a topic in two stages: draw a lane by its topics' total weight, and then a topic within that lane."""
    width, turn = sides(priors)[1], space.turns[place]
    lanes = running_total(load(space.sums, (place + 1) * width - WIDTH))
    store(space.lanes, WIDTH, lanes)
    threshold = draws[0] * space.lanes[2 * WIDTH - 1]
    lane = np.uint64(count_at_most(lanes, spread(threshold))) % np.uint64(WIDTH)
    threshold -= space.lanes[np.uint64(WIDTH - 1) + lane]
    passed = 0
    for at in range(first, width - WIDTH, WIDTH):
        passed += space.sums[np.uint64(place * width + at) + lane] <= threshold
    turn.new, turn.accepting = np.uint64(first + WIDTH * passed) + lane, draws[1]


@step
def _is_accepted(space: Space, counts: TopicCounts, priors: Priors, place: int) -> bool:
    """Return whether the proposal passes the rejection test. A padding topic, drawn by rounding error, never does."""
    turn = space.turns[place]
    overstated = (np.float32(counts.totals[turn.new]) + priors.word_sum) * space.inverses[turn.new]
    return turn.accepting * overstated < ONE and priors.topic[turn.new] > 0


@step
def _put_back(space: Space, topics: np.ndarray, counts: TopicCounts, priors: Priors, place: int) -> None:
    """Assign the current token to its accepted topic, update the counts, and advance the turn."""
    (split, width), turn = sides(priors), space.turns[place]
    word, old, new = turn.word, turn.old, turn.new
    counts.by_word[word, old] -= 1
    counts.by_word[word, new] += 1
    counts.totals[new] += 1
    space.in_post[np.uint64(place * width) + new] += 1
    topics[turn.token] = new
    turn.foreground += new < split
    turn.token += np.uint64(1)


@step
def _lay_floor(space: Space, counts: TopicCounts, priors: Priors, topic: int) -> None:
    """Reset a topic's floor to a little below its token count.

    The gap is a trade-off: a wider one causes more rejections, and a narrower one must be reset more often.
    """
    space.floors[topic] = max(counts.totals[topic] - np.int32(np.cbrt(counts.totals[topic] + priors.word_sum)), 0)
    space.inverses[topic] = ONE / (np.float32(space.floors[topic]) + priors.word_sum)
