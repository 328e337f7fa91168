"""Made-up sentences about an airline, in which no one word marks a subject. `{a|b}` is a random choice."""

import re

import numpy as np

_ENDING = (
    " {||today|this morning|last night|on Monday|again|in Lisbon|in Oslo|in Denver|in Perth|in Cairo|in Lima}"
    "{||, says my sister|, my colleague tells me|, for the record|, it seems|, believe it or not|, as usual}"
)
USUAL = (
    "{the|my|our|that} {sandwich|coffee|dinner|snack|wine|breakfast} {was|tasted|seemed} {cold|fine|salty|fresh|stale}",
    "{the|our|one|a} {pilot|steward|crew|captain|attendant} {was|seemed|looked} {polite|tired|chatty|busy|calm}",
    "{my|the|every|this} {seat|armrest|aisle|window|cushion} {was|felt|looked} {narrow|soft|worn|clean|roomy}",
    "{I|we|they} {booked|bought|reserved|changed} {a ticket|two fares|a return|the trip} {online|by phone|early}",
    "{the|our|my} {film|music|magazine|wifi|game} {on board|in the cabin} {was|seemed} {dull|new|slow|good|free}",
)
LUGGAGE = (
    "{my|our|her} {bag|suitcase|luggage|baggage|backpack|bags|suitcases} "
    "{never came|was lost|went missing|has vanished|did not arrive|disappeared|got mislaid}",
    "{they|you|the airline} {lost|misplaced|cannot find|can't trace} {my|our|his} "
    "{bag|suitcase|luggage|baggage|backpack|bags|suitcases}",
)
STRIKE = ("{the|a} {union|pilots' union} {called|announced|voted for|began} a strike {over pay|over pensions}",)


def sentences(count, templates=USUAL, seed=0):
    random = np.random.default_rng([seed, count, *templates[0].encode()])
    chosen = (templates[random.integers(len(templates))] + _ENDING for _ in range(count))
    return [re.sub(r"\{(.*?)\}", lambda match: random.choice(match[1].split("|")), text) for text in chosen]
