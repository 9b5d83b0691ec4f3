import numpy as np
import pytest

from recalld.domain.index import packed_signs, term_keys
from recalld.domain.records import Filters, OwnerName
from recalld.store import index, owners
from recalld.text.terms import terms

SECRET = "The quetzalcoatlus nests beneath the viaduct."


@pytest.fixture
def search(api):
    """Calls a function of the index for the user `u`."""

    def call(function, *arguments):
        with api.service.runtime.database.read() as conn:
            return function(conn, owners.named(conn, api.tenant, OwnerName("user", "u")).number, *arguments)

    return call


def test_nearest_gives_cosines_closest_first_under_a_filter(api, search):
    api.say("I adopted a kitten.", capture=False)
    texts = ["The invoice is overdue.", "We have a young cat."]
    for text in texts:
        api.remember(text)
    asked, *stored = api.service.runtime.embedder.embed(["a kitten", *texts])

    found = search(index.nearest, asked, Filters(kinds=("memory",)), 5)

    assert found == [(3, pytest.approx(asked @ stored[1], abs=0.05)), (2, pytest.approx(asked @ stored[0], abs=0.05))]


def test_containing_puts_the_most_and_rarest_terms_first(api, search):
    api.say("green tea", "green olives", "green tea with jasmine", "jasmine", "coffee", capture=False)

    assert search(index.containing, terms("green jasmine"), Filters(), 3) == [3, 4, 2]


def test_a_long_records_vector_is_the_mean_of_its_windows(api, search):
    text = "The ferry leaves at noon. " * 40 + "Bees make honey. " * 40
    api.say(text, capture=False)

    (vector,) = search(index.vectors, [1, 99]).values()

    assert vector @ api.service.runtime.embedder.embed([text])[0] > 0.98


@pytest.mark.parametrize("whole_owner", [False, True])
def test_a_scrub_leaves_no_term_word_or_vector_of_an_erased_record(start_service, only_sqlite, whole_owner):
    api = start_service().tenant()
    api.say("Something else.", capture=False)
    (event,) = api.say(SECRET, capture=False)
    (window,) = api.service.runtime.embedder.windows([SECRET])
    (key,) = term_keys(["quetzalcoatlus"])
    with api.service.runtime.database.read() as conn:
        words = conn.exec_driver_sql("SELECT words FROM index_words WHERE number = 2").scalar_one()
    vector = np.rint(window.vector * (127 / np.abs(window.vector).max())).astype(np.int8)
    traces = [
        key.tobytes(),
        f"{key:x}".encode(),
        words[:48],
        packed_signs(window.vector).tobytes(),
        vector[:32].tobytes(),
    ]

    def on_disk():
        stored = b"".join(path.read_bytes() for path in api.service.runtime.settings.data_dir.glob("recalld.db*"))
        return [trace in stored for trace in traces]

    assert all(on_disk())
    path, owner = ("/v1/owners", {"user_id": "u"}) if whole_owner else (f"/v1/events/{event['id']}", {})
    api.delete(path, scrub=True, **owner)
    assert not any(on_disk())
