"""Made-up tables of the kinds that people keep. A seed fixes their values."""

from datetime import date, timedelta
from itertools import permutations, product
from random import Random
from typing import NamedTuple

from tests.sample_files import LEFT, UP

_FIRST = "Ada Bram Chloe Dev Elif Farid Greta Hugo Ines Jonas Kaito Lena Mateo Nora Omar".split()  # noqa: SIM905
_LAST = "Berg Costa Dahl Evans Fischer Gupta Haddad Ito Jansen Kowalski Lund Moreau".split()  # noqa: SIM905
_CITIES = "Leeds York Lyon Ghent Porto Turin Malmo Graz Basel Cork Bergen Krakow".split()  # noqa: SIM905
_THINGS = "bracket hinge bolt washer spring gasket valve bearing clamp pulley".split()  # noqa: SIM905
_METALS = "steel brass nylon aluminium copper titanium".split()  # noqa: SIM905
_TEAMS = "Finance Legal Support Sales Research Logistics".split()  # noqa: SIM905


class Sample(NamedTuple):
    """A table as its file has it, and as it is meant."""

    header: list[list[str]]
    columns: list[str]
    rows: list[list[str]]
    merges_first_column: bool = False

    @property
    def as_saved(self) -> list[list[str]]:
        above = [[""], *self.rows]
        merged = ([UP, *row[1:]] if row[0] == before[0] else row for row, before in zip(self.rows, above, strict=False))
        return [*self.header, *(merged if self.merges_first_column else self.rows)]


def parts(count: int = 240) -> Sample:
    random, columns = Random(1), ["Part", "Description", "Weight g", "Price EUR", "Lead weeks", "Stock"]
    rows = [
        [
            f"P-{1000 + at}",
            f"{random.choice(_METALS)} {random.choice(_THINGS)}",
            str(random.randint(5, 2000)),
            f"{random.uniform(1, 900):.2f}",
            str(random.randint(1, 12)),
            str(random.randint(0, 1500)),
        ]
        for at in range(count)
    ]
    return Sample([columns], columns, rows)


def staff() -> Sample:
    random, columns = Random(2), ["First name", "Last name", "Department", "Office", "Extension", "Start date"]
    names = random.sample(list(product(_FIRST, _LAST)), 120)
    rows = [
        [*name, random.choice(_TEAMS), random.choice(_CITIES), str(4000 + at * 7), _day(random)]
        for at, name in enumerate(names)
    ]
    return Sample([columns], columns, rows)


def sales() -> Sample:
    random = Random(3)
    header = [["City", "Product", "2025", LEFT, "2026", LEFT], [UP, UP, "Units", "Revenue", "Units", "Revenue"]]
    columns = ["City", "Product", "2025 Units", "2025 Revenue", "2026 Units", "2026 Revenue"]
    rows = [
        [*key, *(str(random.randint(10, top)) for top in (900, 90000) * 2)] for key in product(_CITIES, _THINGS[:6])
    ]
    return Sample(header, columns, rows)


def doses() -> Sample:
    random = Random(4)
    drugs = [
        stem + end for stem in ("Vel", "Tor", "Mira", "Zan", "Koli") for end in ("oprazin", "umycin", "adrol", "efex")
    ]
    header = [["Class", "Drug", "Dose", LEFT, "Interval"], [UP, UP, "Adults", "Children", UP]]
    classes = ["Antibiotic", "Painkiller", "Sedative", "Antiviral"]
    rows = [
        [
            classes[at // 5],
            drug,
            f"{random.randint(4, 40) * 5} mg",
            f"{random.randint(1, 15)} mg",
            f"{random.choice([4, 6, 8, 12])} hours",
        ]
        for at, drug in enumerate(drugs)
    ]
    return Sample(header, ["Class", "Drug", "Dose Adults", "Dose Children", "Interval"], rows, merges_first_column=True)


def invoices() -> Sample:
    random, columns = Random(5), ["Invoice", "Customer", "Due", "Amount", "Discount", "Status"]
    rows = [
        [
            str(number),
            f"{random.choice(_LAST)} {random.choice(['Ltd', 'GmbH', 'Marine', 'Foods'])}",
            _day(random),
            str(random.randint(100, 60000)),
            random.choice(["", "", "5%", "10%"]),
            random.choice(["paid", "open", "overdue"]),
        ]
        for number in random.sample(range(50000, 59999), 150)
    ]
    return Sample([columns], columns, rows)


def trains() -> Sample:
    random, columns = Random(6), ["Train", "From", "To", "Departs", "Platform", "Fare EUR"]
    rows = [
        [
            f"IC {200 + 3 * at}",
            *route,
            f"{random.randint(5, 22):02}:{random.randrange(60):02}",
            str(random.randint(1, 14)),
            str(random.randint(9, 180)),
        ]
        for at, route in enumerate(permutations(_CITIES, 2))
    ]
    return Sample([columns], columns, rows)


def foods() -> Sample:
    random = Random(7)
    header = [["Aisle", "Food", "Per 100 g", LEFT, LEFT, "Shelf life"], [UP, UP, "Calories", "Protein", "Salt", UP]]
    columns = ["Aisle", "Food", "Per 100 g Calories", "Per 100 g Protein", "Per 100 g Salt", "Shelf life"]
    aisles = {"Bakery": ("bread", "cake"), "Dairy": ("yoghurt", "cheese"), "Tins": ("soup", "stew")}
    rows = [
        [
            aisle,
            f"{flavour} {food}",
            str(random.randint(40, 480)),
            f"{random.randint(1, 25)} g",
            f"{random.uniform(0.1, 2):.1f} g",
            f"{random.randint(2, 90)} days",
        ]
        for aisle, kinds in aisles.items()
        for food, flavour in product(kinds, ("walnut", "carrot", "garlic", "ginger", "pumpkin", "lemon"))
    ]
    return Sample(header, columns, rows, merges_first_column=True)


def laptops() -> Sample:
    random, columns = Random(8), ["Asset tag", "Assigned to", "Model", "Memory GB", "Warranty ends", "Note"]
    rows = [
        [
            f"LT{random.randrange(16**4):04X}{at % 10}",
            " ".join(name),
            random.choice(["Air 13", "Pro 14", "Pro 16", "Rugged 12"]),
            str(random.choice([8, 16, 32, 64])),
            _day(random),
            random.choice(["", "", "cracked lid", "on loan", "new battery"]),
        ]
        for at, name in enumerate(random.sample(list(product(_FIRST, _LAST)), 140))
    ]
    return Sample([columns], columns, rows)


def _day(random: Random) -> str:
    return (date(2021, 1, 1) + timedelta(random.randrange(2000))).isoformat()


SAMPLES = {each.__name__: each for each in (parts, staff, sales, doses, invoices, trains, foods, laptops)}
