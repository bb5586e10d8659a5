"""The search for a name, with a scripted model that joins letters on to the last word that it is given."""

from hypothesis import given
from hypothesis import strategies as st

from ctrlsum.control import Request
from ctrlsum.control.entity import occurrences, run_up
from ctrlsum.systems.entities import for_entities
from ctrlsum.systems.reader import Reader

ARTICLE = "It rained all week. Flights to Syria resumed on Monday. Few people went to Iran"


class Scripted:
    def __init__(self, unled, ending):
        self.unled = unled
        self.ending = ending
        self.openings = []

    def fits(self, source):
        return True

    def generate(self, sources, decoding, openings=(), **options):
        self.openings += openings
        if openings:
            return [[opening + self.ending] for opening in openings]
        return [list(self.unled) for _ in sources]


class Searching(Reader):
    def __init__(self, unled, ending):
        self.generator = Scripted(unled, ending)

    def reading(self, request):
        return for_entities(request, str)


def summaries(system, *names):
    return [output.text for output in system.summarize([Request(ARTICLE, "entity", name) for name in names])]


def test_a_beam_with_the_name_goes_before_one_with_a_longer_word():
    system = Searching(["Syrian flights resumed.", "Syria has flights."], "")
    assert summaries(system, "Syria") == ["Syria has flights."] and not system.generator.openings


def test_a_longer_word_does_not_stop_the_second_search():
    system = Searching(["Syrian flights resumed."], " are back.")
    assert summaries(system, "Syria") == ["Flights to Syria are back."]
    assert system.generator.openings == ["Flights to Syria"]


def test_a_model_that_lengthens_the_name_is_led_past_it():
    system = Searching(["It rained."], "n")
    syria, absent, iran = summaries(system, "Syria", "Chad", "Iran")
    assert (syria, absent, iran) == ("Flights to Syria resumedn", "It rained.", "Few people went to Iran.n")


@given(st.text("ab .,'-:", max_size=12), st.text("ab .,'-:", max_size=12), st.text("ab1_", max_size=3))
def test_nothing_can_be_joined_on_to_a_name_that_was_passed(before, after, ending):
    text = f"{before} Bo Tran{after}"
    opening = run_up(text, "Bo Tran", past=True)
    assert opening.startswith(run_up(text, "Bo Tran"))
    assert bool(occurrences(opening + ending, "Bo Tran")) == bool(occurrences(text, "Bo Tran"))
