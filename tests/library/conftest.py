import pytest

import tercet

BULLETIN = """# Statistical Bulletin of {city}, {year}

In {year}, the GDP of {city} was {gdp} billion {currency}, up {growth}% on the previous year.
The population was {people} thousand at the end of the year.

Table 1. Exports, {first}-{year}

| Year | Exports (million {currency}) |
|---|---|
{rows}
"""
CITIES = {
    ("Avonbridge", 2020): (98.1, 1.2, 801, {2019: 395.0, 2020: 401.5}),
    ("Avonbridge", 2022): (110.4, 3.1, 812, {2021: 410.2, 2022: 430.0}),
    ("Avonbridge", 2023): (118.9, 4.4, 820, {2022: 433.6, 2023: 470.8}),
    ("Calderwick", 2023): (74.5, 6.0, 530, {2022: 220.1, 2023: 251.3}),
}


def bulletin(city, year, gdp, growth, people, exports, currency="euros"):
    rows = "\n".join(f"| {when} | {amount} |" for when, amount in exports.items())
    return BULLETIN.format(**locals(), first=min(exports))


@pytest.fixture(scope="session")
def write_bulletin():
    return bulletin


@pytest.fixture
def folder(tmp_path):
    """Four bulletins of two invented cities. Avonbridge's of 2023 revises its exports of 2022."""
    (tmp_path / "reports").mkdir()
    for (city, year), figures in CITIES.items():
        (tmp_path / f"reports/{city.lower()}-{year}.md").write_text(bulletin(city, year, *figures))
    return tmp_path / "reports"


@pytest.fixture
def library(tmp_path, folder):
    library = tercet.Library(tmp_path / "library")
    library.add(folder, workers=1)
    return library
