import json
import random
import tomllib

import pytest

from tenure.agents.blocks import with_block, without_block
from tenure.agents.clients import CLIENTS
from tenure.agents.json_settings import JsonSettings
from tenure.model.errors import ProjectError
from tenure.model.generated import BLOCK_END, BLOCK_START, FILE_MARK, without_generated

LENIENT = "comments and trailing commas"
CODEX = CLIENTS["codex"].servers[0]


def written(value, chance):
    """JSON with white space, comments and trailing commas wherever they may stand."""

    def gap():
        return chance.choice(["", "", " ", "\n", "\n\t", "  \n\n  ", ' /* "}, */ ', " // it's ], \n"])

    if not isinstance(value, dict | list):
        return json.dumps(value)
    if isinstance(value, dict):
        items = [f"{json.dumps(key)}{gap()}:{gap()}{written(each, chance)}" for key, each in value.items()]
    else:
        items = [written(each, chance) for each in value]
    inner = ",".join(gap() + item + gap() for item in items) + chance.choice(["", ","]) + gap()
    return f"{{{inner}}}" if isinstance(value, dict) else f"[{inner}]"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_any_layout_of_json_is_added_to_and_given_back(newline):
    chance = random.Random(1)
    content = {"url": "http://a/*b*/,]", "servers": {"x": {"args": ["}"]}}, "hooks": {"stop": [1, {"a": None}]}}
    for _ in range(300):
        text = chance.choice(["", "\ufeff", "// top\n"]) + written(content, chance) + chance.choice(["", "\n"])
        text = text.replace("\n", newline)
        added = JsonSettings("f", text, LENIENT).with_value(("servers", "tenure"), {"a": [1]})
        added = added.with_element(("hooks", "stop"), "new").with_element(("more", "start"), 2)
        assert added.get(()) == content | {
            "servers": content["servers"] | {"tenure": {"a": [1]}},
            "hooks": {"stop": [1, {"a": None}, "new"]},
            "more": {"start": [2]},
        }
        assert added.without(("servers", "tenure")).without(("hooks", "stop", 2)).without(("more",)).text == text
        # The user's own member, first in its object, can go too.
        assert list(added.without(("url",)).get(())) == ["servers", "hooks", "more"]


@pytest.mark.parametrize(
    ("text", "syntax"),
    [
        ("{,}", LENIENT),
        ('{"a": [,]}', LENIENT),
        ('{"a": 1,}', "comments"),
        ("{} /* open", LENIENT),
        ("{} //", "strict"),
    ],
)
def test_json_that_the_client_would_refuse_is_refused(text, syntax):
    with pytest.raises(ProjectError, match="not valid JSON"):
        JsonSettings("f", text, syntax)


@pytest.mark.parametrize(
    "text",
    [
        'model = "x"  # mine',
        '\ufeff# top\r\n[mcp_servers.other]\r\ncommand = "y"\r\n\r\n',
        'mcp_servers = { other = { command = "y" } }\n',
        "mcp_servers = {}\n",
        'mcp_servers.other.command = "y"\nratio = nan\n',
        "[mcp_servers]\n",
        "\ufeff",
    ],
)
def test_any_layout_of_toml_is_added_to_and_given_back(text):
    added = CODEX.added(text)
    assert tomllib.loads(added.removeprefix("\ufeff"))["mcp_servers"]["tenure"]["command"] == "tenure"
    assert added.count("\r\n") in (0, added.count("\n"))
    assert CODEX.removed(added) == text


def test_a_toml_table_goes_with_its_sub_tables_and_without_its_neighbours():
    later = '\n[mcp_servers.tenure.env]\nA = "1"\n\n# about b\n[b]\nc = 1\n'
    assert CODEX.removed(CODEX.added("a = 1\n") + later) == "a = 1\n\n# about b\n[b]\nc = 1\n"


@pytest.mark.parametrize("text", ["", "a", "a\n", "a\r\nb", "a\r\n\r\n", "\n", "\ufeff", "\ufeffa\rb\r", "```\nopen"])
def test_a_block_is_added_replaced_and_taken_out(text):
    added = with_block("f", text, ["one"])
    assert added.startswith(text)
    assert with_block("f", added, ["two"]) == with_block("f", text, ["two"])
    assert without_generated(added).split() == text.split()
    assert without_block("f", added) == text


def test_marks_in_an_example_or_a_sentence_are_only_text():
    text = f"Use `{BLOCK_START}`.\n```md\n{BLOCK_START}\nmine\n{BLOCK_END}\n{FILE_MARK}\n```\n"
    assert without_generated(text) == text
    assert with_block("f", text, ["one"]).startswith(text)


def test_stripping_keeps_line_numbers_and_empties_a_generated_file():
    assert without_generated(f"a\n{BLOCK_START}\nx\n{BLOCK_END}\nb").split("\n") == ["a", "", "", "", "b"]
    assert without_generated(f"---\nx: 1\n---\n{FILE_MARK}\ny") == ""


@pytest.mark.parametrize("marks", [[BLOCK_START], [BLOCK_END], [BLOCK_START, BLOCK_START, BLOCK_END]])
def test_a_mark_without_its_partner_is_refused(marks):
    with pytest.raises(ProjectError, match="f:2"):
        with_block("f", "top\n" + "\nmine\n".join(marks), ["one"])
