"""A slow, obvious version of TSM's EM step, with one sentiment coverage for each post."""

from math import log

import numpy as np


def em_step(posts, facet_weights, coverages, models, background, background_weight, pseudo_counts):
    """Run one EM step, and return the log likelihood before it and the new π, δ and word models.

    `models` has each facet's word probabilities, then the positive and the negative model's. `coverages` has each
    post's δF, δP and δN.
    """
    facets = facet_weights.shape[1]
    new_weights, new_coverages, new_models = 0 * facet_weights, 0 * coverages, pseudo_counts.copy()
    likelihood = 0
    for post, words in enumerate(posts):
        for word in words:
            joint = {
                (facet, sentiment, model): (1 - background_weight)
                * facet_weights[post, facet]
                * coverages[post, sentiment]
                * models[model, word]
                for facet in range(facets)
                for sentiment, model in enumerate((facet, facets, facets + 1))
            }
            probability = background_weight * background[word] + sum(joint.values())
            likelihood += log(probability)
            for (facet, sentiment, model), value in joint.items():
                new_coverages[post, sentiment] += value / probability
                new_models[model, word] += value / probability
                if sentiment == 0:  # A sentiment word says nothing of the facet.
                    new_weights[post, facet] += value / probability
    return likelihood, *(
        rows / np.sum(rows, axis=1, keepdims=True).clip(1e-300) for rows in (new_weights, new_coverages, new_models)
    )
