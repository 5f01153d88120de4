"""Advice in rule files that a current fact contradicts."""

import re
from collections.abc import Iterable, Iterator, Sequence

from tenure.checks.drift.commands import commands_in
from tenure.checks.drift.mentions import Mention
from tenure.checks.enforced import Enforced, cited
from tenure.learning.rule_files.files import RuleFile, is_rule_file
from tenure.learning.rule_files.rules import Rule, rules_in
from tenure.memory.reader import Memory
from tenure.memory.scopes import covers, scope_key
from tenure.memory.sentences import advises
from tenure.model.facts import KINDS, Fact, plain
from tenure.model.findings import Finding
from tenure.model.lessons import LEARNED

_RULE = "contradicted-advice"
_LAUNCHER = re.compile(r"^(?:(?:uv|poetry|pipenv|pdm|hatch) run|python3? -m|npx|uvx|pnpm exec) ")


def contradicted_advice(memory: Memory, files: Sequence[RuleFile], mentions: Sequence[Mention]) -> Iterator[Finding]:
    if not files:
        return
    enforced = Enforced(memory)
    facts = [fact for fact in enforced.having(*(f"kind:{kind}" for kind in KINDS)) if _is_authority(fact)]
    dropped = [(name, fact) for fact in facts for name in _dropped_by(memory, fact)]
    spellings = memory.project.vocabulary.spellings
    for file in files:
        scope = scope_key(file.scope)
        binding = [(name, fact) for name, fact in dropped if covers(scope_key(fact.scope), scope)]
        rules = list(rules_in(file.text))
        commands = [(each, command) for each in mentions if each.file is file for command in commands_in(each)]
        found: dict[tuple[int, str], Finding] = {}
        for name, fact in binding:
            names = [name] if re.search(r"[^\w-]", name) else sorted(spellings(name))
            lines = [rule.line for rule in rules if _advises(rule, names)]
            lines += [each.line for each, command in commands if _runs(each, command, name)]
            for line in lines:
                message = f"This recommends {plain(name)}. {enforced.instead(fact)}{cited(fact)} Update the rule."
                found.setdefault((line, name), _finding(file, line, fact, message))
        for fact in facts:
            if fact.value and covers(scope_key(fact.scope), scope) and (fact.scope or not scope):
                for rule in (each for each in rules if _forbids(each, spellings(fact.value))):
                    message = f"This forbids {plain(fact.value)}. {cited(fact)} Update the rule, or retire the fact."
                    found.setdefault((rule.line, fact.value), _finding(file, rule.line, fact, message))
        yield from found.values()


def _finding(file: RuleFile, line: int, fact: Fact, message: str) -> Finding:
    return Finding(path=file.path, line=line, level="warning", rule=_RULE, fact=fact.id, message=message)


def _is_authority(fact: Fact) -> bool:
    """What the code mostly does is no answer to a rule that says what it should do."""
    if fact.status != "current" or fact.origin == "personal":
        return False
    source = next((item.ref.partition(":")[0] for item in fact.evidence if item.type == "file"), "")
    return fact.origin != LEARNED or (fact.kind in ("deprecation", "decision") and not is_rule_file(source))


def _dropped_by(memory: Memory, fact: Fact) -> Iterator[str]:
    """The names of what a fact tells people not to use."""
    graph, base = memory.code.graph(), memory.project
    if fact.kind == "deprecation":
        for name in (each for each in fact.about if "(" not in each):
            qualified = name.rpartition("::")[2]
            # A live namesake may be what the rule means, and may even be the replacement.
            if "::" not in name or all(each.id == name for each in graph.find(qualified)):
                yield qualified
    elif fact.kind == "rejected" and not fact.scope:
        yield from (name for name in fact.about if not re.search(r"::|/", name) and not base.packages().named([name]))
    if fact.topic and fact.value:
        time = base.now()
        records = base.giving(base.topics(), fact.topic)
        held = {base.vocabulary.key(each.fact.value or "") for each in records if each.in_force(time)}
        for each in records:
            is_former = each.has_ended(time) and scope_key(each.fact.scope) == scope_key(fact.scope)
            if is_former and each.fact.value and base.vocabulary.key(each.fact.value) not in held:
                yield each.fact.value


def _advises(rule: Rule, names: Sequence[str]) -> bool:
    text = rule.text.casefold()
    return any(name.casefold() in text for name in names) and advises(rule.text, names)


def _runs(mention: Mention, command: str, name: str) -> bool:
    words = _LAUNCHER.sub("", command).split()
    is_run = words[:1] == [name] and (len(words) > 1 or mention.form == "command")
    return is_run and not mention.is_history and not mention.is_warned_off


def _forbids(rule: Rule, names: Iterable[str]) -> bool:
    listed = "|".join(map(re.escape, names))
    return bool(
        re.match(rf"(?i)(?:(?:never|do not|don['\u2019]t) use|avoid) `?(?:{listed})`?(?:[.;!,]|$)(?!\w)", rule.text)
    )
