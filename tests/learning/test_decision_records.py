import random

import pytest
from learning.dated import cited, learned, on

from tenure import Tenure
from tenure.learning.records.parsing import parse


def nygard(title, date, status, decision="We will do it."):
    return (
        f"# {title}\n\nDate: {date}\n\n## Status\n\n{status}\n\n## Context\n\nIt hurts.\n\n## Decision\n\n{decision}\n"
    )


def madr(title, top="", front=""):
    return (
        f"{front}# {title}\n\n{top}\n\n## Context and Problem Statement\n\nWhich one?\n\n"
        f'## Decision Outcome\n\nChosen option: "{title}", because it is fast.\n\n### Consequences\n\n* Good\n'
    )


TEMPLATES = {
    "adr-tools": {
        "doc/adr/0001-mysql.md": nygard("1. MySQL", "2020-01-02", "Superceded by [2. Postgres](0002-postgres.md)"),
        "doc/adr/0002-postgres.md": nygard(
            "2. Postgres", "2021-03-04", "Accepted\n\nSupercedes [1. MySQL](0001-mysql.md)"
        ),
    },
    "a folder named in .adr-dir, and only the successor says so": {
        ".adr-dir": "notes/why\n",
        "notes/why/mysql.md": nygard("MySQL", "2 January 2020", "Accepted"),
        "notes/why/postgres.md": nygard(
            "Postgres", "March 4, 2021", "Accepted\n\nSupersedes:\n\n- [MySQL](./mysql.html)"
        ),
    },
    "MADR 2": {
        "docs/adr/0001-mysql.md": madr("MySQL", "* Status: superseded by [ADR-0002](broken.md)\n* Date: 2020-01-02"),
        "docs/adr/0002-postgres.md": madr("Postgres", "* Status: accepted\n* Deciders: Ann\n* Date: 2021-03-04"),
    },
    "MADR 3": {
        "docs/decisions/0001-mysql.md": madr(
            "MySQL", front="---\nstatus: superseded by [ADR-0002](0002-postgres.md)\ndate: 2020-01-02\n---\n"
        ),
        "docs/decisions/0002-postgres.md": madr(
            "Postgres", front="---\n# optional\nstatus: accepted\ndate: 2021-03-04\n---\n"
        ),
    },
    "MADR 4": {
        "docs/decisions/0001-mysql.md": madr(
            "MySQL", front='---\nstatus: "superseded by ADR-0002"\ndate: 2020-01-02\n---\n'
        ),
        "docs/decisions/0002-postgres.md": madr("Postgres", front="---\ndate: 2021-03-04\n---\n"),
    },
    "log4brains": {
        ".log4brains.yml": "project:\n  adrFolder: ./log\n",
        "log/20200102-mysql.md": madr("MySQL", "- Status: superseded by [20210304-postgres](20210304-postgres.md)"),
        "log/20210304-postgres.md": madr("Postgres", "- Status: accepted")
        + "\n## Links\n\n- Supersedes [x](20200102-mysql.md)\n",
    },
    "tables and bold fields": {
        "adrs/ADR-1.md": madr(
            "ADR-1: MySQL", "| Date | Status | By |\n|--|--|--|\n| 2020-01-02 | Superseded by ADR 2 | x |"
        ),
        "adrs/ADR-2.md": madr("ADR-2: Postgres", "**Status:** ✅ Accepted  \n**Date**: 2021/03/04"),
    },
    "reStructuredText": {
        "docs/decisions/0001-mysql.rst": "1. MySQL\n========\n\n:Date: 2020-01-02\n\nStatus\n------\n\n"
        "Superseded by :doc:`0002-postgres`\n\nDecision\n--------\n\nUse it.\n",
        "docs/decisions/0002-postgres.rst": "2. Postgres\n===========\n\nStatus\n------\n\nAccepted (2021-03-04)\n\n"
        "Decision\n--------\n\nUse it.\n",
    },
}


def timeline(root):
    facts = learned(root, "decision", "rejected")
    return [(f["text"].split(":")[0], f["status"], f["valid_from"][:10], (f["valid_to"] or "")[:10]) for f in facts]


@pytest.mark.parametrize("files", TEMPLATES.values(), ids=TEMPLATES)
def test_every_template_gives_status_dates_and_supersession(repo, files):
    repo.write(files).commit()
    assert timeline(repo.root) == [
        ("MySQL", "superseded", "2020-01-02", "2021-03-04"),
        ("Postgres", "current", "2021-03-04", ""),
    ]


def test_records_need_no_git_and_answer_as_of_a_day(tmp_path, repo):
    repo.root = tmp_path / "plain"
    repo.write(TEMPLATES["MADR 4"])
    [then] = Tenure(repo.root).recall("MySQL", as_of="2020-06-01").facts
    assert (then.text, then.why, then.status) == ('MySQL: chose "MySQL"', "it is fast.", "current")
    assert cited(learned(repo.root, "decision")[1]) == ["file:docs/decisions/0002-postgres.md"]


@pytest.mark.parametrize(
    ("status", "expected"),
    [
        ("Proposed", "proposed"),
        ("Deprecated", "retired"),
        ("Superseded", "retired"),
        ("~~Accepted~~ Obsolete", "retired"),
        ("Partly superseded by [2](0002-b.md)", "current"),
        ("Accepted\n\nAmended by [2. Superseded things](0002-b.md)", "current"),
        ("Accepted\n\nThis may be superseded by ADR 2 one day. The old tool is deprecated.", "current"),
        ("- 2020-01-02: Proposed\n- 2020-02-02: Accepted", "current"),
        ("Accepted, later superseded by ADR-2", "superseded"),
    ],
)
def test_the_status_field_decides_and_not_the_word(repo, status, expected):
    repo.write(
        {"adr/0001-a.md": nygard("A", "2020-01-02", status), "adr/0002-b.md": nygard("B", "2021-01-01", "Accepted")}
    )
    assert timeline(repo.root)[0][:2] == ("A", expected)


def test_a_proposal_supersedes_nothing_and_a_rejected_one_is_a_rejection(repo):
    statuses = ["Accepted", "Proposed\n\nSupersedes ADR-1", "Rejected"]
    repo.write({f"adr/000{n}-x.md": nygard(f"T{n}", f"202{n}-01-01", each) for n, each in enumerate(statuses, 1)})
    found = [(fact["kind"], fact["status"]) for fact in learned(repo.root, "decision", "rejected")]
    assert found == [("decision", "current"), ("decision", "proposed"), ("rejected", "current")]


def test_records_that_supersede_each_other_leave_one(repo):
    repo.write(
        {f"adr/000{n}-x.md": nygard(f"T{n}", f"202{n}-01-01", f"Accepted\n\nSupersedes ADR-{3 - n}") for n in (1, 2)}
    )
    assert [each[:2] for each in timeline(repo.root)] == [("T1", "superseded"), ("T2", "current")]


def test_records_that_came_together_with_no_dates_are_still_superseded(repo):
    repo.write({"adr/0001-a.md": madr("A", "* Status: superseded by ADR-2"), "adr/0002-b.md": madr("B")}).commit()
    assert [each[:2] for each in timeline(repo.root)] == [("A", "superseded"), ("B", "current")]


def test_a_title_is_not_taken_for_a_part():
    record = parse("a.md", madr("Caching options", "* Status: rejected").replace("# C", "#\xa0C", 1).encode())
    assert (record.title, record.status) == ("Caching options", "rejected")


def test_a_successor_holds_once_the_old_record_gives_way_to_it(repo):
    with on("2022-01-01"):
        repo.write({"adr/0001-a.md": madr("A")}).commit()
    for day, status in (("2022-02-02", "proposed"), ("2023-03-03", "accepted")):
        with on(day):
            old, new = madr("A", "* Status: superseded by ADR-2"), madr("B", f"* Status: {status}")
            repo.write({"adr/0001-a.md": old, "adr/0002-b.md": new}).commit()
    assert timeline(repo.root) == [("A", "superseded", "2022-01-01", "2022-02-02"), ("B", "current", "2022-02-02", "")]


def test_history_dates_what_the_text_does_not(repo):
    for day, status in (("2022-01-01", "proposed"), ("2022-02-02", "accepted"), ("2022-03-03", "deprecated")):
        with on(day):
            repo.write({"docs/adr/0001-a.md": madr("A", f"* Status: {status}\n* Date: {day}")}).commit()
    with on("2022-04-04"):
        repo.write({"docs/adr/0001-a.md": None, "adr/0001-a.md": madr("A", "* Status: deprecated")}).commit()
    assert timeline(repo.root) == [("A", "retired", "2022-02-02", "2022-03-03")]


def test_templates_indexes_fixtures_and_other_numbered_pages_are_no_records(repo):
    record = nygard("A", "2020-01-02", "Accepted")
    others = ("adr/template.md", "adr/0000-adr-template.md", "adr/README.md", "tests/adr/0001-a.md")
    repo.write(dict.fromkeys(others, record) | {"adr/0003-template-engine.md": record})
    repo.write(
        {"adr/0002-new.md": madr("B", "* Status: {proposed | accepted}"), "blog/001-hello.md": "# Hi\n\nStatus: done\n"}
    )
    assert [cited(fact) for fact in learned(repo.root, "decision")] == [["file:adr/0003-template-engine.md"]]


def test_an_edit_is_seen_at_once_and_named_code_is_tied(repo):
    repo.write({"db.py": "def open_pool(): ...\n", "adr/0001-a.md": nygard("A", "2020-01-02", "Proposed")})
    assert timeline(repo.root)[0][1] == "proposed"
    repo.write({"adr/0001-a.md": nygard("A", "2020-01-02", "Accepted", "Connect through `open_pool()`.")})
    assert [(fact["status"], fact["about"]) for fact in learned(repo.root, "decision")] == [
        ("current", ["db.py::open_pool"])
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\r\n", "\r", "  \n"])
def test_a_record_reads_the_same_however_it_is_saved(encoding, ending):
    text = madr("Café", front='---\nstatus: "superseded by ADR-0002"\ndate: 2020-01-02\n---\n')
    assert parse("a.md", text.replace("\n", ending).encode(encoding)) == parse("a.md", text.encode())


def test_any_mixture_of_records_can_be_read():
    chance = random.Random(2)
    lines = [line for files in TEMPLATES.values() for text in files.values() for line in text.split("\n")]
    lines += ["Date: 2020-13-45", "Date: 0001-01-01", "[" * 300, "<!--", "```", "|", "Status:", "- "]
    statuses = set()
    for _ in range(400):
        text = "\n".join(
            line[: chance.choice([None, None, 9])] for line in chance.choices(lines, k=chance.randrange(30))
        )
        record = parse(chance.choice(["a.md", "a.rst", "a.adoc"]), text.encode())
        statuses.add(record.status)
        assert len(record.day) in (0, 10)
        assert len(record.decision) < 520
    assert statuses >= {"", "accepted", "ended"}
