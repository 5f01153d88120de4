import random

import pytest
from learning.dated import cited, learned, on

from tenure import Tenure
from tenure.learning.commits import messages
from tenure.learning.commits.code import code_lines, forms_of
from tenure.learning.commits.trailers import parse_deprecates

CODE = """
RETRIES = 3


class Reader:
    timeout = 5

    def read(self):
        return self.source.fetch(self.timeout)


class Writer:
    timeout = 9
"""
WHY = "The gateway drops six requests in a row while it fails over."


@pytest.fixture
def raised(repo):
    repo.write({"net.py": CODE}).commit("Add the client")
    with on("2024-05-06"):
        return repo.write({"net.py": CODE.replace("= 3", "= 7")}).commit(f"Retry more (#4)\n\n{WHY}\n\nFixes #2, OPS-9")


def reasons(repo):
    return {fact["text"]: fact["about"] for fact in learned(repo.root, "decision", "fix")}


def test_explore_says_why_a_constant_is_7_and_a_listing_does_not(repo, raised):
    [fact] = learned(repo.root, "decision")
    assert (fact["text"], fact["why"], fact["valid_from"][:10]) == ("Retry more", WHY, "2024-05-06")
    assert cited(fact) == [f"commit:{raised}", "pr:4", "ticket:#2", "ticket:OPS-9"]
    tenure = Tenure(repo.root)
    assert [each.why for each in tenure.explore("RETRIES").facts] == [WHY]
    assert [each for each in tenure.recall().facts if each.why == WHY] == []


def test_a_reason_follows_its_code_and_goes_with_it(repo, raised):
    moved = "# Settings\n" + CODE.replace("= 3", "=7  # see the log")
    repo.write({"net.py": None, "lib/net.py": moved}).commit("Move")
    assert reasons(repo) == {"Retry more": ["lib/net.py::RETRIES"]}
    repo.write({"lib/net.py": moved.replace("=7", "=8")}).commit("More")
    assert reasons(repo) == {}


def test_an_uncommitted_edit_does_not_shift_the_symbol(repo, raised):
    repo.write({"net.py": "FIRST = 1\n" + CODE.lstrip().replace("= 3", "= 7")})
    assert reasons(repo) == {"Retry more": ["net.py::RETRIES"]}


def test_a_reason_is_stale_as_soon_as_its_constant_is_edited(repo, raised):
    assert reasons(repo) == {"Retry more": ["net.py::RETRIES"]}
    repo.write({"net.py": CODE.replace("= 3", "= 9")})
    assert [each.status for each in Tenure(repo.root).explore("RETRIES").facts] == ["stale"]


def test_a_line_is_not_taken_for_its_twin(repo):
    repo.write({"net.py": CODE}).commit("Add the client")
    repo.write({"net.py": CODE.replace("= 5", "= 9")}).commit("Wait longer because disks spin up slowly")
    assert list(reasons(repo).values()) == [["net.py::Reader.timeout"]]
    repo.write({"net.py": CODE}).commit("Shorter")
    assert reasons(repo) == {}


def test_a_line_is_not_found_in_a_twin_that_was_written_later(repo):
    repo.write({"net.py": CODE}).commit("Add the client")
    repo.write({"net.py": CODE.replace("= 5", "= 6")}).commit("Wait longer because disks spin up slowly")
    repo.write({"net.py": CODE.replace("= 9", "= 6")}).commit("Other timeouts")
    assert reasons(repo) == {}


@pytest.mark.parametrize(
    "message",
    [
        "Retry more",
        "Retry more\n\nUpdate the number of retries in the client.",
        "Retry more\n\n* try it\n\n* fix lint\n\n* rename because review said so",
        "Retry more\n\nThanks Ann Lee for the report.\n\nFixes #12",
        "Bump six from 1.15.0 to 1.16.0\n\nThe release notes say that it is faster.",
        "style: reformat\n\nThe formatter is required by CI.",
    ],
)
def test_a_message_without_a_reason_gives_nothing(repo, message):
    repo.write({"net.py": CODE}).commit("Add the client")
    repo.write({"net.py": CODE.replace("= 3", "= 7")}).commit(message)
    assert reasons(repo) == {}


@pytest.mark.parametrize(
    "message",
    [
        f"Bump the retry limit to 7\n\n{WHY}",
        f"Release stuck calls later\n\nRaise the limit. {WHY}",
        "Retry 7 times because failover takes six tries",
        "Retry more\n\nTesting showed that failover takes six tries.",
        f"Retry more (#3)\n\n* Retry more\n\n{WHY}\n\n* Tidy",
        "Retry more\n\n- raise the limit so that a failover is survived",
    ],
)
def test_a_reason_is_found_however_it_is_put(repo, message):
    repo.write({"net.py": CODE}).commit("Add the client")
    repo.write({"net.py": CODE.replace("= 3", "= 7")}).commit(message)
    assert list(reasons(repo).values()) == [["net.py::RETRIES"]]


def test_trailers_record_facts_that_end_with_a_revert(repo):
    repo.write({"api.py": "def old_fetch(): ...\ndef fetch(): ...\n"}).commit("Add")
    trailers = "Decision: Every request has\n  a timeout\nDeprecates: old_fetch -> fetch"
    with on("2024-06-01"):
        repo.write({"limits.py": "x = 1\n"}).commit(f"Bound requests\n\n{trailers}")
    deprecation, decision = sorted(learned(repo.root, "decision", "deprecation"), key=lambda fact: fact["text"])[::-1]
    assert (decision["text"], decision["valid_from"][:10]) == ("Every request has a timeout", "2024-06-01")
    assert (deprecation["about"], deprecation["replacement"]) == (["api.py::old_fetch"], "api.py::fetch")
    assert decision["id"] in {fact.id for fact in Tenure(repo.root).recall().facts}
    with on("2024-07-01"):
        repo.git("revert", "--no-edit", "HEAD")
    ended = {(fact["status"], fact["valid_to"][:10]) for fact in learned(repo.root, "decision", "deprecation")}
    assert ended == {("retired", "2024-07-01")}


@pytest.mark.parametrize(
    ("written", "names", "new", "why"),
    [
        ("old", ["old"], None, None),
        ("`a.py::Old.run()`.", ["a.py::Old.run"], None, None),
        ("old->new", ["old"], "new", None),
        ("old => new", ["old"], "new", None),
        ("old, use new instead", ["old"], "new", None),
        ("old; use `new()`.", ["old"], "new", None),
        ("old (use new)", ["old"], "new", None),
        ("moment in favour of date-fns because it is large", ["moment"], "date-fns", "because it is large"),
        ("f(limit), g and h", ["f(limit)", "g", "h"], None, None),
        ("old - it leaks handles", ["old"], None, "it leaks handles"),
        ("the whole old way of doing it", [], None, None),
    ],
)
def test_deprecates_is_read_as_people_write_it(written, names, new, why):
    found = parse_deprecates(written)
    assert (list(found.names), found.replacement, found.why) == (names, new, why)


def test_a_line_has_the_same_form_alone_and_in_any_file():
    chance = random.Random(9)
    pieces = [b"\n", b"\n\n", b"\r\n", b" ", b"size = 1", b" /* a */", b" # b", b" // c", b'"""', b"'", b")", b"\xff"]
    seen = 0
    for _ in range(3000):
        content = b"".join(chance.choices(pieces, k=chance.randrange(14)))
        for line in code_lines(content):
            seen += 1
            assert line.text in content.decode(errors="replace").split("\n")[line.number - 1]
            assert "\ufffd" in line.text or forms_of([line.text]) == [line.form]
    assert seen > 500


def test_any_message_can_be_read():
    chance = random.Random(7)
    pieces = [
        "\n",
        "\n\n",
        "* ",
        "```",
        " ",
        ". ",
        "because",
        "It is slow",
        "a, ",
        "`",
        "->",
        "use",
        "(",
        "x" * 300,
        "#1",
    ]
    found = 0
    for _ in range(2000):
        text = " ".join(chance.choices(pieces, k=chance.randrange(25)))
        why = messages.reason(text).text
        found += bool(why)
        assert len(why) <= messages.LONGEST_REASON + 1
        assert "\n" not in why
        assert all(name and name in text for name in parse_deprecates(text).names)
    assert found > 100


def test_the_next_subject_of_a_squash_is_no_reason():
    assert messages.reason("feat(admin): search by id\nPlain numbers are ids, because names have an @.").text == ""
