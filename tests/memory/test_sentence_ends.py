import pytest

from tenure.memory.sentences import recommends
from tenure.model.sentence_ends import CLAUSE, sentence_spans, split_sentences


@pytest.mark.parametrize("joint", ["e.g.", "i.e.", "vs.", "cf."])
def test_an_abbreviation_ends_no_sentence(joint):
    assert split_sentences(f"Take one, {joint} Redis. Then go on.") == [f"Take one, {joint} Redis.", "Then go on."]


def test_a_negation_carries_past_an_abbreviation():
    assert not recommends("Never add a second client, e.g. use requests for downloads.", ["requests"])
    assert recommends("Never add a second client. Use requests for downloads.", ["requests"])


@pytest.mark.parametrize(
    "parted",
    [
        "Cache pages, images etc. in Redis.|Never on disk.",
        "Cache pages, images etc.|Never on disk.",
        "It waits... and waits...|Why?!|Ask.",
        '**Say "no."**|(It is v1.2 of a.py.)|then stop',
        "Give '.' or ('!') for it (?) here.|Done",
        "Write a ? b : c there .|Done",
    ],
)
def test_a_text_is_parted_where_a_reader_would_part_it(parted):
    assert split_sentences(parted.replace("|", " ")) == parted.split("|")


def test_a_caller_can_ask_for_more_ends_or_fewer():
    assert split_sentences("One; two. three. Four", when=r"(?= [A-Z])", also=CLAUSE) == ["One;", "two. three.", "Four"]
    assert list(sentence_spans(" One.\n\nTwo. ")) == [(1, 5), (7, 11)]
