"""The demo's fictional user: what they said, noted and uploaded."""

from typing import NamedTuple

USER = "recalld-demo"


class DemoChat(NamedTuple):
    days_ago: int
    session_id: str
    turns: tuple[str, ...]
    """The user's and the assistant's in turn."""
    scope: str | None = None


class DemoNote(NamedTuple):
    days_ago: int
    text: str
    key: str | None = None


CHATS = (
    DemoChat(262, "rainy-weekend", (
        "Hi! I live in Oslo. Any ideas for a rainy weekend?",
        "The Munch museum takes half a day, and the harbour saunas are at their best in the rain.",
        "Saunas sound good. I love swimming.",
        "Then book an early slot, when it is quiet, and take a dip in the fjord afterwards.",
    )),
    DemoChat(231, "weeknight-dinners", (
        "Can you suggest three quick dinners? I am allergic to peanuts.",
        "Lemon pasta with peas, black bean tacos, and salmon with rice. Each takes under half an hour.",
        "No salmon, please. I am a vegetarian.",
        "Of course. Swap it for a mushroom omelette with a green salad.",
    )),
    DemoChat(204, "cover-letter", (
        "I work as a nurse. Could you help me with a cover letter for a job abroad?",
        "Gladly. Which ward do you know best, and which languages do you speak?",
        "I specialise in intensive care. I speak Norwegian and English, and I am learning French.",
        "Lead with intensive care, and name the level of French that you expect by the starting date.",
        "Always keep your answers short.",
        "Will do.",
    )),
    DemoChat(176, "birthday-present", (
        "My sister is called Maya. What could I give her for her birthday?",
        "What does she do?",
        "Maya works at an observatory.",
        "A head torch with a red light would serve her at the telescope.",
    )),
    DemoChat(141, "cat-on-a-train", (
        "I have a cat called Biscuit. How do I take a cat on a long train ride?",
        "Leave the carrier open at home for two weeks first, and ask the vet about a pet passport.",
    )),
    DemoChat(112, "first-week", (
        "Big news: I moved to Lyon. What should I do in my first week?",
        "Congratulations! Open a bank account, register with a doctor, and get a transport card.",
        "Thanks. And in which order should I unpack?",
        "The kitchen first. The rest is easier after a proper meal.",
    )),
    DemoChat(83, "getting-around", (
        "I bought a bike last week. Which lock is worth the money?",
        "A hardened U-lock. Put it through the frame and the rear wheel.",
    )),
    DemoChat(58, "rota-script", (
        "This project uses PostgreSQL. Why does my query for the night shifts miss those after midnight?",
        "It compares dates, so a shift counts only for the day on which it starts. Compare time ranges instead.",
    ), scope="rota-app"),
    DemoChat(37, "visitors", (
        "Where should I take a visitor who likes walking?",
        "Climb Fourvière through the gardens, and come down through the passages of the old town.",
        "Perfect. My sister is called Maya, and she will love that.",
        "Go early, so that you have the view to yourselves.",
    )),
    DemoChat(12, "picnic", (
        "What should I bring to a picnic with my colleagues? Remember that I am a vegetarian.",
        "A lentil salad, a soft cheese and a baguette. Read the labels on any biscuits, for your allergy.",
    )),
    DemoChat(2, "evening-class", (
        "I started a pottery class. What should I wear?",
        "Short sleeves, and trousers that you do not care about.",
    )),
)  # fmt: skip
NOTES = (
    DemoNote(250, "My parcels go to the kiosk by the station.", key="delivery"),
    DemoNote(105, "My parcels go to the hospital's front desk.", key="delivery"),
    DemoNote(20, "My parcels go to the lockers at the market hall.", key="delivery"),
)
DISPUTED = (
    DemoNote(96, "My spare key is with the neighbour downstairs."),
    DemoNote(9, "My spare key is in my locker at work."),
)
DOCUMENT_NAME = "flat-notes.md"
DOCUMENT = """# Notes on the flat

This document, like everything of this user, is fiction from `recalld demo`.

## Rent

The rent is 780 euros, due on the third of each month. The notice period is one month.

## Bins

Recycling is collected on Tuesdays, and other waste on Fridays. Glass goes to the container at the corner.

## Heating

If the boiler shows error F2, open the blue valve until the gauge reads 1.5 bar.
"""
QUESTIONS = ("Where do I live?", "What can I not eat?", "When is the recycling collected?", "Where is my spare key?")
