import pytest

from tenure.memory.sentences import recommends
from tenure.sessions.speech import split


@pytest.mark.parametrize("joint", ["e.g.", "i.e.", "vs."])
def test_an_abbreviation_ends_no_sentence(joint):
    assert split(f"Take one, {joint} Redis. Then go on.") == [f"Take one, {joint} Redis.", "Then go on."]


def test_a_negation_carries_past_an_abbreviation():
    assert not recommends("Never add a second client, e.g. use requests for downloads.", ["requests"])
    assert recommends("Never add a second client. Use requests for downloads.", ["requests"])
