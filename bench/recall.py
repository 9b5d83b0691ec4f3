"""Recall over HTTP, beside keyword, vector and plain hybrid search on the same store.

R@k is the share of a question's evidence among the first k results, averaged over the questions. A result credits one
turn at most. "Sessions@5" is the share of questions whose evidence sessions are all among the first five sessions
that the results name. With --store, the loaded data is kept and a later run only asks.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import mean

from tqdm import tqdm

from bench.datasets import locomo, longmemeval, xquad
from bench.datasets.common import Chat, Collection, Question
from bench.postgres import add_postgres_option
from bench.report import data_parser, print_table
from bench.systems import PEERS, add_environments_option, ours
from bench.systems.base import System

BASELINES = ("hybrid", "keyword", "vector")
RESULTS_FOR_FIVE_SESSIONS = 100
TURNS_A_REQUEST = 100
Ask = Callable[[str, Question, int], list[str]]
"""From an owner, a question and a limit to the ids of the turns or documents found."""


def load_chats(system: System, chats: Sequence[Chat]) -> None:
    for chat in tqdm(chats, desc="Storing", unit="chat", disable=None):
        for turns in chat.sessions().values():
            for start in range(0, len(turns), TURNS_A_REQUEST):
                system.store(chat.id, turns[start : start + TURNS_A_REQUEST])
        system.settle(chat.id)


def load_documents(system: ours.Recalld, collections: Iterable[Collection]) -> None:
    for collection in collections:
        for document in collection.documents:
            system.client.post("/v1/documents", {"user_id": collection.id, "name": document.id, "text": document.text})


def not_yet_stored(system: ours.Recalld, chats: Sequence[Chat]) -> list[Chat]:
    """Those whose last session is missing. Sending the earlier sessions again changes nothing."""
    listing = partial(system.client.get, "/v1/events", limit=1)
    return [chat for chat in chats if not listing(user_id=chat.id, session_id=chat.turns[-1].session_id)["items"]]


def asker(system: System, **options: object) -> Ask:
    return lambda owner, question, limit: system.credit(system.search(owner, question, limit, **options))


def our_askers(system: ours.Recalld) -> dict[str, Ask]:
    # `touch` is off so that no question, and no earlier run, changes the answer to another.
    baselines = {f"{method} alone": asker(system, touch=False, method=method) for method in BASELINES}
    return {"recalld": asker(system, touch=False)} | baselines


def recall_by_category(ask: Ask, owners: Iterable[Chat | Collection], limit: int) -> dict[str, float]:
    recalls = defaultdict(list)
    for owner in owners:
        for question in owner.questions:
            recalls[question.category].append(question.recall(ask(owner.id, question, limit)))
    overall = [recall for category in recalls.values() for recall in category]
    return {f"{name} ({len(values)})": mean(values) for name, values in [("all", overall), *sorted(recalls.items())]}


def all_sessions_found(ask: Ask, chat: Chat, question: Question) -> bool:
    session_of = {turn.id: turn.session_id for turn in chat.turns}
    sessions = dict.fromkeys(session_of[turn] for turn in ask(chat.id, question, RESULTS_FOR_FIVE_SESSIONS))
    return question.evidence_sessions <= set(list(sessions)[:5])


def run_locomo(system: ours.Recalld, arguments: argparse.Namespace) -> None:
    chats = locomo.load(arguments.data, arguments.half)[: arguments.chats]
    load_chats(system, not_yet_stored(system, chats))
    askers = our_askers(system)
    with ExitStack() as stack:
        for name in arguments.peers:
            peer = stack.enter_context(PEERS[name](arguments.environments))
            load_chats(peer, chats)
            askers[name] = asker(peer)
        rows = [{"": name} | recall_by_category(ask, chats, 10) for name, ask in askers.items()]
    print_table(f"LoCoMo R@10, {arguments.half} half (questions in brackets)", rows)


def run_longmemeval(system: ours.Recalld, arguments: argparse.Namespace) -> None:
    chats = [chat for chat in longmemeval.load(arguments.data, arguments.half) if chat.questions][: arguments.chats]
    load_chats(system, not_yet_stored(system, chats))
    rows = []
    for name, ask in our_askers(system).items():
        found = mean(all_sessions_found(ask, chat, question) for chat in chats for question in chat.questions)
        rows.append({"": name, "Sessions@5": 100.0 * found} | recall_by_category(ask, chats, 10))
    print_table(f"LongMemEval-S turn R@10, {arguments.half} half (questions in brackets)", rows)


def run_xquad(system: ours.Recalld, arguments: argparse.Namespace) -> None:
    collections = [xquad.load(arguments.data, arguments.half, language) for language in xquad.LANGUAGES]
    load_documents(system, collections)
    rows = [{"": name} | recall_by_category(ask, collections, 5) for name, ask in our_askers(system).items()]
    print_table(f"XQuAD R@5, {arguments.half} half (questions in brackets)", rows)


SETS = {"locomo": run_locomo, "longmemeval": run_longmemeval, "xquad": run_xquad}


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=["locomo"])
    parser.add_argument("--chats", type=int, help="only the first so many")
    parser.add_argument("--store", type=Path, help="a data folder to keep and use again")
    parser.add_argument("--model", help="another embedding model")
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=[], help="also ask these, on LoCoMo")
    add_environments_option(parser)
    add_postgres_option(parser)
    arguments = parser.parse_args()
    settings = {"embedding_model": arguments.model} if arguments.model else {}
    with ours.start(arguments.store, arguments.postgres, **settings) as system:
        for name in arguments.sets:
            SETS[name](system, arguments)


if __name__ == "__main__":
    main()
