import json
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

import click

from recalld.commands import _story as story
from recalld.commands._connection import connected
from recalld.commands._output import plain

if TYPE_CHECKING:
    from recalld import Client


@click.command("demo")
@click.option("--erase", is_flag=True, help="Erase the demo's user with all that it has.")
@connected
def command(client: "Client", erase: bool) -> None:
    """Add a fictional user with months of chat to the running service, and print the link to their page."""
    if erase:
        erased = client.erase_owner(user_id=story.USER)
        return click.echo(f"Erased the user {story.USER}: {erased.events} events and {erased.memories} memories.")
    # The document comes last, so a run that was interrupted is taken up again.
    if any(client.list_documents(user_id=story.USER)):
        click.echo(f"The fictional user {story.USER} is there already.")
    else:
        click.echo(f"Adding the fictional user {story.USER}, with {len(story.CHATS)} chats.")
        _fill(client)
    for question in story.QUESTIONS:
        _ask(client, question)
    click.echo(f"\nSee it at {client.url}/#/memories?user={story.USER}")
    return click.echo("`recalld keys show` gives the key for that page, and `recalld demo --erase` erases the user.")


def _fill(client: "Client") -> None:
    for chat in story.CHATS:
        client.store_events(user_id=story.USER, session_id=chat.session_id, scope=chat.scope, messages=_messages(chat))
    for note in story.NOTES:
        client.store(user_id=story.USER, text=note.text, key=note.key, occurred_at=_ago(note.days_ago))
    client.consolidate(user_id=story.USER)
    # A chatbot in use would have kept these alive. The oldest is left to fade.
    for memory in list(client.list_memories(user_id=story.USER, status="dormant"))[:-1]:
        client.feedback(id=memory.id, signal=1)
    client.request("POST", "/v1/import", content="\n".join(map(json.dumps, _dispute())).encode())
    client.store_document(user_id=story.USER, name=story.DOCUMENT_NAME, text=story.DOCUMENT)


def _messages(chat: story.DemoChat) -> list[dict[str, Any]]:
    return [
        {
            "role": "assistant" if turn % 2 else "user",
            "content": text,
            "occurred_at": _ago(chat.days_ago) + timedelta(minutes=turn),
            "external_id": str(turn),
        }
        for turn, text in enumerate(chat.turns)
    ]


def _dispute() -> list[dict[str, Any]]:
    """Return two memories and the ruling between them as lines of an export, so that no model's guess decides it."""
    ids = [f"{story.USER}-disputed-{note.days_ago}" for note in story.DISPUTED]
    memories = [
        {"kind": "memory", "id": id, "text": note.text, "occurred_at": _ago(note.days_ago).isoformat()}
        for id, note in zip(ids, story.DISPUTED, strict=True)
    ]
    ruling = {"kind": "ruling", "record": ids[0], "other": ids[1], "relation": "dispute", "judge": "person"}
    ruling |= {"reason": "The demo left this open for you to settle.", "at": _ago(1).isoformat()}
    return [line | {"user_id": story.USER} for line in (*memories, ruling)]


def _ask(client: "Client", question: str) -> None:
    answer = client.query(user_id=story.USER, text=question, touch=False)
    rivals = answer.ambiguity.ids if answer.ambiguity else []
    click.secho(f"\n  {question}", bold=True)
    for result in [each for each in answer.results if each.id in rivals] or answer.results[:1]:
        click.echo(f"  {plain(result.text)}{' (disputed)' if result.disputed_with else ''}")


def _ago(days: int) -> datetime:
    return datetime.now(UTC).replace(hour=17, minute=30, second=0, microsecond=0) - timedelta(days=days)
