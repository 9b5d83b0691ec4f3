"""The graph: questions that need two facts, LoCoMo's multi-hop questions, and PersonaExt's relations."""

import random
from collections import defaultdict
from itertools import product

from bench.cases import read_labelled
from bench.datasets import locomo, personaext
from bench.report import data_parser, print_table
from bench.service import serve
from bench.updates import store

OWNERS, OTHER_FACTS, BATCH, TRIPLES = 5, 2000, 100, 600
FILLERS = {
    "site": "observatory harbour library brewery museum airport quarry hospital",
    "food": "plums lentils cheese walnuts salmon garlic honey pumpkin",
    "day": "Monday Tuesday Wednesday Thursday Friday",
    "month": "January March April June September November",
    "thing": "kite lantern bicycle clock drum telescope",
    "hobby": "fencing piano chess tennis violin judo",
    "car": "Volvo Fiat Subaru Kia Peugeot",
}
SYLLABLES = (
    ["Ma", "Ro", "Te", "Lu", "Ka", "Vi", "So", "Ne", "Da", "Fi", "Jo", "Be", "Ha", "Gu", "Pe"],
    ["ra", "li", "no", "ve", "ta", "mi", "do", "sa", "ke", "bu"],
    ["n", "s", "ra", "lo", "th", "na", "x", "del", "mir", "wen"],
)


def filling(chance, names):
    words = {slot: chance.choice(text.split()) for slot, text in FILLERS.items()}
    endings = {"person": "", "other": "", "project": "", "town": "burg", "firm": "tech"}
    return words | {slot: next(names) + ending for slot, ending in endings.items()}


def two_hop_case(seed):
    """Each pattern once, among facts of the same patterns about other people and things."""
    chance, patterns = random.Random(seed), read_labelled("two_hops")
    pool = chance.sample(["".join(parts) for parts in product(*SYLLABLES)], 1500)
    asked_names, other_names = iter(pool[:200]), iter(lambda: chance.choice(pool[200:]), None)
    cases = [
        {part: text.format(**words) for part, text in each.items()}
        for each in patterns
        for words in [filling(chance, asked_names)]
    ]
    impersonal = [
        text
        for each in patterns
        for text in (each["first"], each["second"])
        if not {"my", "i", "i'm", "our"} & set(text.lower().split())
    ]
    others = set()
    while len(others) < OTHER_FACTS:
        others.add(chance.choice(impersonal).format(**filling(chance, other_names)))
    facts = sorted(others) + [case[part] for case in cases for part in ("first", "second")]
    return chance.sample(facts, len(facts)), cases


def post_all(client, memories):
    for start in range(0, len(memories), BATCH):
        client.post("/v1/memories/batch", {"memories": memories[start : start + BATCH]})


def ask(client, owner, text, **options):
    return client.post("/v1/queries", {"user_id": owner, "text": text, "touch": False, **options})["results"]


def shares(scores):
    return [
        {"graph": graph, "questions": len(each), "%": 100 * sum(each) / len(each)} for graph, each in scores.items()
    ]


def run_two_hops(client, arguments):
    scores = defaultdict(list)
    for seed in range(OWNERS):
        facts, cases = two_hop_case(seed)
        post_all(client, [{"user_id": f"hops-{seed}", "text": text} for text in facts])
        for case, graph in product(cases, (True, False)):
            top = {each["text"] for each in ask(client, f"hops-{seed}", case["question"], limit=5, graph=graph)}
            scores[graph].append({case["first"], case["second"]} <= top)
    print_table("Two hops: both facts in the top 5", shares(scores))


def run_locomo(client, arguments):
    scores = defaultdict(lambda: defaultdict(list))
    for chat in locomo.load(arguments.data, arguments.half):
        store(client, chat.id, chat.turns)
        for question, graph in product(chat.questions, (True, False)):
            results = ask(client, chat.id, question.text, now=question.now.isoformat(), graph=graph)
            turns = {source["external_id"] for each in results for source in [each, *each["sources"]]}
            scores[question.category][graph].append(len(turns & question.evidence) / len(question.evidence))
    rows = [{"category": name} | row for name in sorted(scores) for row in shares(scores[name])]
    print_table("LoCoMo R@10, with capture on", rows)


def run_personaext(client, arguments):
    triples = random.Random(0).sample(personaext.load(arguments.data, arguments.half), TRIPLES)
    post_all(client, [{"user_id": f"persona-{number}", "text": each.text} for number, each in enumerate(triples)])
    objects = [related_names(client, f"persona-{number}") for number in range(TRIPLES)]
    pairs = [(f" {triple.object.lower()} ", names) for triple, names in zip(triples, objects, strict=True)]
    row = {
        "utterances": TRIPLES,
        "object within a found one %": 100
        * sum(any(wanted in f" {name} " for name in names) for wanted, names in pairs)
        / TRIPLES,
        "exactly %": 100 * sum(wanted.strip() in names for wanted, names in pairs) / TRIPLES,
        "objects per utterance": sum(map(len, objects)) / TRIPLES,
    }
    print_table("PersonaExt", [row])


def related_names(client, owner):
    entities = client.get("/v1/entities", user_id=owner)["items"]
    objects = {
        relation["object_id"] for each in entities for relation in client.get(f"/v1/entities/{each['id']}")["relations"]
    }
    return [each["name"].lower() for each in entities if each["id"] in objects]


SETS = {"two-hops": run_two_hops, "locomo": run_locomo, "personaext": run_personaext}


def main():
    parser = data_parser(__doc__)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    arguments = parser.parse_args()
    with serve() as service:
        for name in arguments.sets:
            SETS[name](service.client, arguments)


if __name__ == "__main__":
    main()
