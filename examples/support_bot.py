"""A support bot that knows the shop's policies and remembers each customer. It prints the prompt for your model."""

from recalld import Client

CUSTOMER, SHOP = "example-customer", "example-shop"
RETURNS = """# Returns

Unworn shoes can be returned within 30 days for a full refund.

# Delivery

Orders leave the warehouse within two working days.
"""


def system_prompt(memory: Client, question: str, chat: str) -> str:
    context = memory.context(user_id=CUSTOMER, space_ids=[SHOP], text=question, exclude_session_id=chat)
    return f"You answer for a shoe shop.\n\n{context.text}"


with Client() as memory:
    memory.store_document(space_id=SHOP, name="policies.md", text=RETURNS)

    # After each reply, post the turn. With `external_id`, posting it again changes nothing.
    turn = [
        {"role": "user", "content": "Order 8812, the trail shoes, is a size too small.", "external_id": "1"},
        {"role": "assistant", "content": "I am sorry. Would you like a larger pair?", "external_id": "2"},
    ]
    memory.store_events(user_id=CUSTOMER, session_id="monday", messages=turn)

    # Before each reply, ask what matters now.
    print(system_prompt(memory, "Can I return my order of trail shoes?", chat="friday"))
