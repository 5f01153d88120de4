import json
import shutil

import pytest

from tenure import InvalidInputError

JIRA = """\
Summary,Issue key,Status,Created,Description,Comment,Comment
Café prices,ENG-1,Done,12/Mar/24 3:04 PM,"Two
lines","13/Mar/24 9:00 AM;u1;Use cents; always.",14/Mar/24 9:00 AM;u2;Agreed.
No body,ENG-2,Open,25/03/2024 09:00,,,
"""


def said(resource):
    return [(each.author, each.text) for each in resource.sections]


def lines(*records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def test_a_jira_csv_keeps_every_comment(tenure, save, stored):
    [undated] = tenure.ingest([save("jira.csv", JIRA.replace("25/03/2024", "01/02/24"))]).skipped
    assert "01/02/24" in undated.reason
    one, two = stored().values()
    assert said(one) == [(None, "Two\nlines"), ("u1", "Use cents; always."), ("u2", "Agreed.")]
    assert [(each.line, each.time[:16]) for each in one.sections[:2]] == [
        (2, "2024-03-12T15:04"),
        (3, "2024-03-13T09:00"),
    ]
    assert (said(two), two.sections[0].time) == ([(None, "No body")], None)
    assert [hit.source for hit in tenure.search("cents").hits] == ["history"]
    result = tenure.ingest([save("later.csv", JIRA.replace("Agreed", "No"))])
    assert (result.added, len(stored())) == (0, 2)


@pytest.mark.parametrize(
    "saved",
    [
        JIRA.replace(",", ";")
        .replace("14/Mar/24 9:00 AM;u2;Agreed.", '"14/Mar/24 9:00 AM;u2;Agreed."')
        .encode("cp1252"),
        JIRA.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        f"sep=,\nExported on Monday\n\n{JIRA.replace('Issue key', ' ISSUE KEY ')},,,\n".encode("utf-8-sig"),
        (JIRA.rpartition("No body")[0] + "\ufeffIssue key,Summary,Status\nENG-2,No body,Open\n").encode(),
    ],
)
def test_a_jira_csv_as_a_spreadsheet_saves_it(tenure, save, stored, saved):
    def read():
        return [(each.name, each.title, each.state, said(each)) for each in stored().values()]

    tenure.ingest([clean := save("clean.csv", JIRA)])
    expected = read()
    tenure.ingest([clean], remove=True)
    assert tenure.ingest([save("JIRA.CSV", saved)]).skipped == []
    assert read() == expected


@pytest.mark.parametrize(
    "written",
    [
        "2024-03-25T15:04:00Z",
        "25/Mar/24 3:04 PM",
        "25.03.2024 15:04",
        "3/25/2024 3:04 pm",
        "2024/03/25 15:04",
        1711379040,
    ],
)
def test_a_date_is_read_however_it_is_written(tenure, stored, written):
    tenure.ingest(content=lines({"text": "x", "date": written}), name="r.jsonl")
    assert stored()["r.jsonl#1"].time == "2024-03-25T15:04:00.000000Z"


def test_another_table_is_refused_by_name(tenure, save):
    with pytest.raises(InvalidInputError, match="Issue key and Summary"):
        tenure.ingest([save("a.csv", "a,b\n1,2\n")])


def test_jira_json_in_either_version_of_the_api(tenure, save, stored):
    rich = {"type": "doc", "content": [{"type": "paragraph", "content": [{"type": "text", "text": t}]} for t in "AB"]}
    fields = {
        "summary": "S",
        "description": rich,
        "comment": {"comments": [{"body": "C", "author": {"displayName": "D"}}]},
    }
    issue = {"key": "ENG-7", "self": "https://jira.acme.test/rest/api/3/issue/1", "fields": fields}
    tenure.ingest([save("page.json", json.dumps({"issues": [issue]}, indent=2))])
    assert said(stored()["ENG-7"]) == [(None, "A\n\nB"), ("D", "C")]
    tenure.remember("Refunds need approval", evidence=["ENG-7"])
    assert tenure.recall("refunds").sources[0].url == "https://jira.acme.test/browse/ENG-7"


@pytest.mark.parametrize("zipped", [False, True])
def test_a_slack_export_is_read_by_thread_without_its_private_parts(tenure, save, stored, zipped):
    def message(ts, text, **fields):
        return {"type": "message", "user": "U1", "ts": ts, "text": text, **fields}

    first = "1704189600.000100"
    for name, content in {
        "channels.json": [{"id": "C1", "name": "dev"}],
        "users.json": [{"id": "U1", "name": "ann"}],
        "dev/2024-01-02.json": [
            message(first, "<@U1> see <https://a.test|this> &amp; <#C1|dev>", thread_ts=first),
            message("1704189700.0", "Alone."),
            message("1704189800.0", "joined", subtype="channel_join"),
        ],
        "dev/2024-01-03.json": [message("1704276000.0", "Reply.", thread_ts=first)],
        "D9/2024-01-02.json": [message(first, "Between us.")],
    }.items():
        save(f"export/{name}", json.dumps(content))
    folder = save("export/dev/2024-01-04.json", "[{").rpartition("/dev/")[0]
    source = shutil.make_archive(folder, "zip", f"{folder}/..", "export") if zipped else folder
    damaged, private = tenure.ingest([source]).skipped
    assert {name: said(each) for name, each in stored().items()} == {
        f"slack:dev/{first}": [("ann", "@ann see this (https://a.test) & #dev"), ("ann", "Reply.")],
        "slack:dev/2024-01-02": [("ann", "Alone.")],
    }
    assert ("2024-01-04.json" in damaged.reason, "direct messages" in private.reason) == (True, True)
    assert tenure.ingest([source], private=True).added == 1


def test_a_transcript_keeps_what_was_said_and_not_what_tools_printed(tenure, save, stored):
    def turn(role, content):
        return {"type": role, "message": {"role": role, "content": content}}

    turns = [turn("user", "Why the quokka?"), turn("user", [{"type": "tool_result", "content": "numbat"}])]
    path = save("s.jsonl", lines(*turns, turn("assistant", [{"type": "text", "text": "One\nwombat"}])) + '{"type":')
    assert tenure.ingest([path]).skipped == []
    assert said(stored()[path]) == [("user", "Why the quokka?"), ("assistant", "One\nwombat")]
    assert [(hit.source, hit.line) for hit in tenure.search("wombat").hits] == [("sessions", 3)]


def test_json_lines_are_updated_by_id_and_a_bad_line_is_named(tenure, save, stored):
    path = save("r.jsonl", lines({"id": 1, "Title": "T", "body": "one"}, {"id": 2, "text": "two"}, {"odd": ["three"]}))
    tenure.ingest([path])
    assert [each.sections[0].text for each in stored().values()] == ["one", "two", "odd: three"]
    result = tenure.ingest([save("r.jsonl", lines({"id": 1, "Title": "T", "body": "uno"}) + "{oops\n")])
    assert (result.updated, result.removed, result.skipped[0].path) == (1, 0, f"{path}, line 2")
    assert tenure.ingest([save("r.jsonl", lines({"id": 1, "Title": "T", "body": "uno"}))]).removed == 2
