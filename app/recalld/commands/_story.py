"""The demo's story. Every answer that it prints comes from the services."""

from datetime import UTC, datetime, timedelta
from typing import Any

import click

from recalld.schemas.consolidations import NewConsolidation
from recalld.schemas.events import NewEvents
from recalld.schemas.feedback import Feedback
from recalld.schemas.memories import NewMemory
from recalld.schemas.queries import Answer, Query
from recalld.services.core.keys import ADMIN_CALLER
from recalld.services.core.runtime import Runtime
from recalld.services.events import service as events
from recalld.services.feedback import service as feedback
from recalld.services.memories import service as memories
from recalld.services.search import service as search
from recalld.services.upkeep import consolidation

_USER = "demo"


class Story:
    """The demo's three scenes, played against a runtime."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._now = runtime, datetime.now(UTC)

    def tell(self) -> None:
        """Play the scenes and print each step."""
        click.secho("1. A fact changes", bold=True)
        self._say("Hi! I live in Oslo. Any tips for a rainy weekend?", days_ago=400)
        self._say("Big news: I moved to Lyon.", days_ago=20)
        self._ask("Where do I live?")
        self._ask("Where do I live?", as_of=self._ago(100))

        click.secho("\n2. A doubt", bold=True)
        self._note("The spring launch plan is in the shared drive.", days_ago=300)
        self._note("The autumn launch plan is in the team wiki.", days_ago=110)
        self._ask("Where is the launch plan?")

        click.secho("\n3. A correction is learned", bold=True)
        self._note("The guest network is called Harbour.", days_ago=60)
        self._correct(self._ask("What is the guest network called?"), "Visitors connect to Lighthouse.")
        self._ask("What is the name of the guest network?")

    def _say(self, text: str, days_ago: int) -> None:
        message = {"role": "user", "content": text, "occurred_at": self._ago(days_ago)}
        chat = {"user_id": _USER, "session_id": f"{days_ago} days ago", "messages": [message]}
        events.store(self._runtime, ADMIN_CALLER, NewEvents.model_validate(chat))
        consolidation.consolidate(self._runtime, ADMIN_CALLER, NewConsolidation(user_id=_USER))
        _line("said", f"{text} ({self._ago(days_ago).date()})")

    def _note(self, text: str, days_ago: int) -> None:
        memory = NewMemory(user_id=_USER, text=text, occurred_at=self._ago(days_ago))
        memories.store(self._runtime, ADMIN_CALLER, [memory])
        _line("noted", f"{text} ({self._ago(days_ago).date()})")

    def _ask(self, text: str, **fields: Any) -> Answer:
        answer = search.answer(self._runtime, ADMIN_CALLER, Query(user_id=_USER, text=text, **fields))
        _line("asked", f"{text} (as of {fields['as_of'].date()})" if fields else text, "cyan")
        rivals = answer.ambiguity.ids if answer.ambiguity else []
        for result in [each for each in answer.results if each.id in rivals] or answer.results[:1]:
            _line("recalled", result.text, "green")
        if answer.ambiguity:
            _line("unsure", answer.ambiguity.message, "yellow")
        return answer

    def _correct(self, answer: Answer, text: str) -> None:
        correction = Feedback(id=answer.results[0].id, query_id=answer.id, correction=text)
        feedback.give(self._runtime, ADMIN_CALLER, correction)
        _line("corrected", text)

    def _ago(self, days: int) -> datetime:
        return self._now - timedelta(days=days)


def _line(label: str, text: str, colour: str | None = None) -> None:
    click.secho(f"   {label:<10} {text}", fg=colour)
