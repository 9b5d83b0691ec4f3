"""Made-up facts, as many as a benchmark needs. They are for load, never for measuring quality."""

import random
from collections.abc import Iterator
from itertools import islice

SYLLABLES = ["ka", "lo", "mi", "ra", "ten", "vu", "shi", "dor", "an", "bel", "jo", "ni", "pa", "sel", "to", "wen"]
WORDS = {
    "city": ["Oslo", "Lyon", "Porto", "Kyoto", "Austin", "Nairobi", "Leeds", "Quito", "Perth", "Graz", "Pune"],
    "food": ["ramen", "olives", "paella", "mangoes", "rye bread", "falafel", "oysters", "lentil soup", "sorbet"],
    "hobby": ["climbing", "pottery", "chess", "sailing", "birdwatching", "knitting", "salsa", "archery", "baking"],
    "job": ["nurse", "welder", "teacher", "pilot", "baker", "lawyer", "surveyor", "translator", "vet", "actuary"],
    "relation": ["friend", "colleague", "cousin", "neighbour", "client", "student"],
    "day": ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"],
}
FORMS = [
    "My {relation} {name} lives in {city}.",
    "My {relation} {name} works as a {job} in {city}.",
    "{name} is allergic to {food}.",
    "{name} took up {hobby} after moving to {city}.",
    "I had {food} with {name} in {city} and loved it.",
    "I go {hobby} with {name} every {day}.",
    "Order {number} for {name} ships to {city} on {day}.",
    "The {name} project has a budget of {number} euros.",
    "I lent {name} my book about {hobby}.",
    "I like the {food} at Café {name}.",
]


def made_up_fact(chance: random.Random) -> str:
    name = "".join(chance.choices(SYLLABLES, k=3)).title()
    words = {slot: chance.choice(choices) for slot, choices in WORDS.items()}
    return chance.choice(FORMS).format(name=name, number=chance.randrange(1000, 99999), **words)


def made_up_facts(count: int, seed: int = 0) -> list[str]:
    """No two are the same."""
    return list(islice(_distinct(random.Random(seed)), count))


def _distinct(chance: random.Random) -> Iterator[str]:
    seen = set()
    while True:
        if (fact := made_up_fact(chance)) not in seen:
            seen.add(fact)
            yield fact
