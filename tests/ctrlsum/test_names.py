"""Which names an article holds, and which are offered as entities."""

import pytest

from ctrlsum.control import choose_entities, focus, mentions, oracle_value
from ctrlsum.control.entity import names, run_up

SCHOOL = (
    "A crew from Fenny Road School won on Tuesday. It rained in March. Few came. "
    "They thanked Dr. Corin Ashgrove. Later, Dr Ashgrove thanked them."
)


def marked(text, entity):
    return [text[span.start : span.end] for span in mentions(text, entity)]


def test_titles_dates_and_pieces_of_names_are_not_offered():
    assert names(SCHOOL) == ["Fenny Road School", "Corin Ashgrove"]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("It asked the Bank of England and Ann Lee of Brayle.", ["Bank of England", "Ann Lee", "Brayle"]),
        ("He met John F. Kennedy and Ludwig van Beethoven.", ["John F. Kennedy", "Ludwig van Beethoven"]),
        ("So said Harlow Cycles CEO Ann Lee Tuesday.", ["Harlow Cycles", "Ann Lee"]),
        ("Ecologist Bram Ketteridge came. Nurse Ann Lee left.", ["Bram Ketteridge", "Ann Lee"]),
        ("She works for Crumb and Sons and Ann Lee.", ["Crumb and Sons", "Ann Lee"]),
        ("In May, Theresa May read the Sunday Times.", ["Theresa May", "Sunday Times"]),
    ],
)
def test_a_name_is_offered_whole(text, found):
    assert names(text) == found


@pytest.mark.parametrize("seed", range(4))
def test_titles_dates_and_pieces_of_names_are_not_sampled(seed):
    recognized = ["Fenny", "Road School", "Tuesday", "March", "Dr", "Corin Ashgrove", "Dr Ashgrove"]
    chosen = choose_entities(SCHOOL, recognized, seed)
    assert chosen == {"important": "Fenny Road School", "unimportant": "Corin Ashgrove"}


def test_an_oracle_takes_a_surname_from_the_reference_but_no_weekday():
    assert oracle_value("entity", SCHOOL, "Ashgrove was thanked on Tuesday.") == "Ashgrove"


def test_a_surname_does_not_stand_for_someone_else():
    text = "It was David Brandt who spoke. Brandt left."
    assert marked(text, "David Brandt") == ["David Brandt", "Brandt"]
    assert (marked(text, "Michelle Brandt"), focus(text, ["Michelle Brandt"])) == ([], "")
    assert marked("It was Mayor Brandt who spoke.", "Michelle Brandt") == ["Brandt"]


@pytest.mark.parametrize("typed", ["tomás o'neil", "TOMAS O’NEIL", "Dr Tomas  O'Neil"])
def test_a_name_is_found_however_it_is_typed(typed):
    assert marked("They met Tomás J. O'Neil there.", typed) == ["Tomás J. O'Neil"]


def test_a_name_is_not_found_in_another_word():
    text = "The Annual fair sold a rose bush."
    assert (focus(text, ["Ann"]), run_up(text, "Ann"), focus(text, ["Bush"])) == ("", "", "")
    assert marked("昨天王明去了北京。", "王明") == ["王明"]
