"""What is read and written again, or added and taken out again, is the same."""

import json
import os
from contextlib import closing
from random import Random

import pytest
from fuzz import samples
from fuzz.mutations import PIECES, SCALE, cases, mutated
from fuzz.parsers import as_read, saved

from tenure.agents.blocks import with_block, without_block
from tenure.agents.json_settings import JsonSettings
from tenure.memory import codec
from tenure.model.errors import TenureError
from tenure.model.secrets import redact
from tenure.repo.history_diffs import read_diffs
from tenure.repo.history_messages import read_commits
from tenure.repo.history_objects import Objects
from tenure.repo.project import find_project
from tenure.sessions.transcripts import read_transcript

LIKE_GITS_OWN = (
    *("diff --git a/a b/a", "@@ -1 +1 @@", "+++ b/a", "--- a/a", "index 1..2", ":100644 100644 a b M\ta", "\x01"),
    *("\\ No newline at end of file", "+", "-", "", "Binary files a and b differ", "a\rb", "\x0c", "\u2028", "plain"),
)


def accepted(parser, texts):
    """Each text that is not refused, with its result. There must be enough of them to prove something."""
    found = []
    for text in texts:
        try:
            found.append((text, parser(text)))
        except TenureError:
            continue
    assert len(found) > 30
    return found


def test_an_event_that_is_accepted_is_written_and_read_back_unchanged():
    found = [
        json.dumps(json.loads(samples.EVENT) | odd) for odd in ({"later": 1e999}, {"rules": {"then": 1, "when": " "}})
    ]
    texts = [*found, *cases("events", samples.EVENT, 500)]
    for text, event in accepted(lambda text: codec.from_bytes(saved(text)), texts):
        written = codec.to_file(event)
        assert codec.to_file(codec.from_bytes(written)) == written, ascii(text)
        # Other programs read these files, and JSON has no NaN.
        json.loads(written, parse_constant=pytest.fail)


def test_redacting_twice_is_redacting_once():
    for text in map(as_read, cases("secrets", samples.PROSE, 300)):
        assert redact(once := redact(text)) == once, ascii(text)


def test_a_damaged_line_of_a_transcript_costs_only_itself():
    lines, whole = samples.TRANSCRIPT.split("\n"), [vars(turn) for turn in read_transcript(samples.TRANSCRIPT)]
    for damaged in cases("lines", lines[1], 200):
        turns = read_transcript("\n".join([lines[0], damaged.replace("\n", " "), *lines[2:]]))
        assert [vars(turn) for turn in turns if turn.line != 2] == [turn for turn in whole if turn["line"] != 2]


def test_taking_the_block_out_gives_back_the_rule_file():
    texts = map(as_read, cases("blocks", samples.RULES, 300))
    for text, added in accepted(lambda text: with_block("AGENTS.md", text, ["- A rule"]), texts):
        assert without_block("AGENTS.md", added) == text


def test_taking_a_setting_out_gives_back_the_clients_file():
    def added(text):
        return JsonSettings("a.json", text, "comments and trailing commas").with_value(
            ["mcpServers", "tenure"], {"a": 1}
        )

    for text, settings in accepted(added, map(as_read, cases("settings", samples.SETTINGS, 400))):
        assert settings.get(["mcpServers", "tenure"]) == {"a": 1}
        if len(settings.get(["mcpServers"])) > 1:
            assert settings.without(["mcpServers", "tenure"]).text == text


def test_replaying_the_hunks_of_a_history_gives_its_files(repo):
    """Names, lines and messages are made to look like git's own output."""
    random, hashes, trees, files = Random(1), [], [], {}
    odd = [piece for piece in PIECES if len(piece) < 5 and not {"\0", "/", "\udcff"}.intersection(piece)]
    for _ in range(12 * SCALE):
        names = [f"a{random.choice(odd) if os.name != 'nt' else ''}b{random.randrange(9)}" for _ in range(2)]
        for name in (*names, *random.sample(sorted(files), min(len(files), 3))):
            kept = [line for line in files.get(name, []) if random.random() < 0.7]
            for _ in range(random.randint(1, 3)):
                kept.insert(random.randint(0, len(kept)), random.choice(LIKE_GITS_OWN))
            files[name] = kept
            repo.write({name: "".join(f"{line}\n" for line in kept).encode()})
        body = as_read(mutated(samples.MESSAGE, random)).replace("\0", "")
        hashes.append(repo.commit(f"Change {len(hashes)}\n\n\x01{'b' * 40}\n0 {'c' * 40}\n{body}"))
        trees.append(dict(files))

    with closing(Objects(find_project(repo.root), hashes[-1])) as objects:
        commits, diffs = read_commits(objects, hashes), dict(read_diffs(objects, hashes))
    assert [(each.hash, each.subject) for each in commits] == [(each, f"Change {n}") for n, each in enumerate(hashes)]
    replayed = {}
    for commit, tree in zip(hashes, trees, strict=True):
        for change in diffs[commit].changes:
            lines = list(replayed.get(change.old_path, []))
            for hunk in reversed(change.hunks):
                at = hunk.old_line - bool(hunk.removed)
                assert lines[at : at + len(hunk.removed)] == hunk.removed
                lines[at : at + len(hunk.removed)] = hunk.added
            replayed[change.path] = lines
        assert replayed == tree
