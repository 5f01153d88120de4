"""Each parser as a function of one text, called the way that the product calls it, with a sample for it."""

import re
from functools import partial

from fuzz import samples

from tenure.agents.blocks import with_block
from tenure.agents.json_settings import JsonSettings
from tenure.checks import syntax
from tenure.checks.allowance import Allowances
from tenure.checks.drift import commands, paths
from tenure.checks.drift.mentions import mentions_in
from tenure.graph.jobs import summarise
from tenure.hooks.proposals import proposals_in
from tenure.languages import reader_of
from tenure.languages.manifests import read_manifests
from tenure.languages.markers import wording
from tenure.languages.sql import statements as sql
from tenure.learning import statements
from tenure.learning.commits import messages, trailers
from tenure.learning.records.parsing import parse as parse_record
from tenure.learning.reverts.claims import claim_of
from tenure.learning.rule_files import files as rule_files
from tenure.learning.rule_files.rules import rules_in
from tenure.learning.tokens import definitions, literals, values
from tenure.memory import codec, dates, evidence, sentences
from tenure.memory.messages import Message
from tenure.model.front_matter import split_front_matter
from tenure.model.generated import without_generated
from tenure.model.resources import Resource
from tenure.model.secrets import redact
from tenure.repo.history_messages import parse_commit
from tenure.search.query import Query
from tenure.sessions import cues, outcomes, speech
from tenure.sessions.transcripts import read_transcript
from tenure.sources import formats
from tenure.sources.cleaning import clean
from tenure.sources.content import Content
from tenure.sources.extraction.rules import claims_in


def saved(text):
    """Half of a surrogate pair stands for a byte that is not UTF-8."""
    return re.sub("[\ud800-\udfff]", "\udcff", text).encode(errors="surrogateescape")


def as_read(text):
    return saved(text).decode(errors="replace")


def rule_file(text):
    front, body = split_front_matter(without_generated(rule_files.decoded(saved(text))))
    mentions = list(mentions_in(rule_files.RuleFile("AGENTS.md", body, rule_files._scope(front, ""), "")))
    for mention in mentions:
        list(paths._written_paths(mention))
        [runner.call.match(command) for command in commands.commands_in(mention) for runner in commands._RUNNERS]
    return list(rules_in(body)), mentions, list(rule_files._included("AGENTS.md", body))


def sentence(text):
    text = as_read(text)
    advice = sentences.recommends(text, ["httpx"]), sentences.advises(text, ["httpx"])
    return sentences.migration_in(text), advice, evidence.citations_in(text)


def talk(text):
    said = list(speech.sentences(speech.spoken(text := as_read(text))))
    weighed = [(cues.binding(each), cues.telling(each), cues.is_correction(each)) for each in said]
    return weighed, proposals_in(text), cues.is_task(text), cues.goes_on(text)


def error_output(text):
    return outcomes.outcome("make", as_read(text), None), Message(as_read(text)).is_other_than(Message(as_read(text)))


def commit_message(text):
    commit = parse_commit("a" * 40, ["b" * 40], 1_700_000_000, as_read(text))
    stated = [trailers.parse_deprecates(each) for each in re.findall("(?m)^Deprecates: (.*)", commit.body)]
    subject = messages.title(commit.subject), statements.successor(commit.subject), statements.adopts(commit.subject)
    return commit, subject, messages.reason(commit.body), messages.evidence(commit), claim_of(commit), stated


def style_sheet(text):
    tokens = definitions.custom_properties(text := as_read(text))
    used = literals._literals(definitions.without_comments(text), True)
    return [values.canonical(each) for each in (*(token.value for token in tokens), *(use.written for use in used))]


def token_file(text):
    file = definitions.TokenFile(saved(text))
    return [(token, values.canonical(token.value)) for token in file.tokens(file.nodes)]


def settings(text):
    return JsonSettings("mcp.json", as_read(text), "comments and trailing commas").get(["mcpServers"], dict)


def manifest(name, text):
    return read_manifests([name], lambda path: saved(text))


def document(name, text):
    return [clean(each) if isinstance(each, Resource) else each for each in formats.cut(Content(name, saved(text)))]


def source(name, text):
    language, dialect = reader_of(name)
    found = [summarise(language.name, dialect, saved(text))]
    if language.read_markers:
        for sign in language.read_markers(saved(text), dialect).signs():
            message = wording.clipped(wording.tidy(sign.message))
            found += [wording.successors(message), wording.subject_of(message)]
    if language.usage:
        usage, text = language.usage(), as_read(text)
        code = usage.code(text)
        found += [
            usage.imports(text),
            usage.middleware(text),
            usage.definition.findall(code),
            usage.raised.findall(code),
        ]
    return found


PARSERS = {
    "event": (lambda text: codec.from_bytes(saved(text)), samples.EVENT),
    "decision record": (lambda text: parse_record("docs/adr/0007-use.md", saved(text)), samples.RECORD),
    "rule file": (rule_file, samples.RULES),
    "generated block": (lambda text: with_block("AGENTS.md", as_read(text), ["- A"]), samples.RULES),
    "transcript": (lambda text: [vars(turn) for turn in read_transcript(as_read(text))], samples.TRANSCRIPT),
    "sentence": (sentence, samples.SENTENCE),
    "date": (lambda text: dates.parse_time(as_read(text), "since"), samples.DATE),
    "talk": (talk, samples.PROSE),
    "claims": (lambda text: claims_in(as_read(text)), samples.PROSE),
    "secrets": (lambda text: redact(as_read(text)), samples.PROSE),
    "error output": (error_output, samples.PROSE),
    "query": (lambda text: Query(as_read(text)).terms, samples.SENTENCE),
    "commit message": (commit_message, samples.MESSAGE),
    "SQL": (lambda text: (sql.read_file(as_read(text)), sql.query_marks(as_read(text))), samples.SQL),
    "style sheet": (style_sheet, samples.CSS),
    "token file": (token_file, samples.TOKENS),
    "client settings": (settings, samples.SETTINGS),
    "code pattern": (lambda text: syntax._is_balanced(as_read(text)), 'requests.get("a\\"", $$$)'),
    "allowance": (lambda text: vars(Allowances(as_read(text))), "old()  # tenure: allow[deprecated] for now\n"),
    **{name: (partial(manifest, name), text) for name, text in samples.MANIFESTS.items()},
    **{name: (partial(document, name), text) for name, text in samples.DOCUMENTS.items()},
    **{name: (partial(source, name), text) for name, text in samples.SOURCES.items()},
}
