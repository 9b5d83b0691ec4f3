"""A novelist's story bible. In a narrative space nothing fades, and a contradiction is raised, not overwritten."""

from recalld import Client

NOVEL = "example-novel"
CHAPTERS = {
    1: ["Mara lives in Saltmarsh.", "Mara's brother keeps the lighthouse."],
    9: ["Mara lives in Highfell."],
}

with Client() as memory:
    memory.configure_owner(space_id=NOVEL, narrative=True)
    for chapter, facts in CHAPTERS.items():
        for fact in facts:
            # Not in `metadata`: facts whose metadata differ are taken to be about different things.
            memory.store(space_id=NOVEL, text=fact, session_id=f"chapter {chapter}")

    disputed = sorted(memory.list_memories(space_id=NOVEL, disputed=True), key=lambda fact: fact.created_at)
    for slip in disputed:
        print(f"Check {slip.session_id}: {slip.text}")
    if disputed:
        memory.settle_dispute(disputed[0].id)  # The first chapter was right.

    print("Canon:", memory.query(space_ids=[NOVEL], text="Where does Mara live?").results[0].text)
