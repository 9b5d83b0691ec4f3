"""A team's conventions in one space: a member changes one, and every member's next question finds the change."""

from recalld import Client

TEAM = "example-team"

with Client() as memory:
    # The key names a slot, so a new value replaces the old one however it is worded.
    convention = {"space_id": TEAM, "namespace": "project"}
    memory.store(**convention, author="ana", key="formatter", text="We format Python code with Black.")
    memory.store(**convention, author="ana", key="deploys", text="We deploy on Tuesdays, never on Fridays.")
    change = memory.store(**convention, author="ben", key="formatter", text="Ruff formats our Python code.")

    answer = memory.query(user_id="example-newcomer", space_ids=[TEAM], text="How do we format Python code?")
    print("Now:", answer.results[0].text)
    memory.feedback(id=answer.results[0].id, query_id=answer.id, signal=1)

    for period in memory.get_history(change.id).periods:
        if period.valid_until:
            print("Before:", period.text)
