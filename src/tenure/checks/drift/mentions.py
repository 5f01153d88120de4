"""What a rule file names: in backticks, in links, in commands, and in drawings of the tree."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from tenure.learning.rule_files.blocks import CODE_SPAN, Block, blocks
from tenure.learning.rule_files.files import RuleFile
from tenure.learning.rule_files.rules import sentences
from tenure.model.findings import Finding, Level

_SHELLS = ("", "sh", "bash", "zsh", "shell", "console", "fish", "powershell", "text", "txt")
_LINK = re.compile(r"\]\(<?([^\s()#?<>:]{1,300})(?:#[^\s()]*)?>?\)|(?<![^\s(*])@([\w./-]{1,200}\.\w+)")
_BARE_PATH = re.compile(r"(?<![^\s(*\"'])(?:\.?[\w-]+/){1,20}(?:[\w.-]*\w\.[a-z]{1,5})?(?=[.,;:)*\"']*(?:\s|$))")
_TWIG = re.compile(r"(?:[\u251c\u2514]\u2500+|[|`+]--) ?(\S+)")
_BRANCH = re.compile(rf"([\s\u2502|]*){_TWIG.pattern}")
_SPEAKS_OF_THE_PAST = re.compile(
    r"(?i)\b(?:removed|deleted|renamed|replace[ds]|moved|dropped|gone|retired|obsolete|deprecated|legacy|the old"
    r"|no longer|used to be|former(?:ly)?|previously|there (?:is|are) no|do(?:es)?(?: not|n't) exist"
    r"|re-?introduc\w+|re-?creat\w+|re-?add|bring back)\b|~~"
)
_WARNS_OFF = re.compile(
    r"(?i)\b(?:not|never|no|avoid|instead of|rather than|without|forbidden|bad|wrong)\b|n['\u2019]t|\u274c"
)


class Mention(NamedTuple):
    file: RuleFile
    line: int
    text: str
    form: Literal["code", "link", "word", "command", "tree"]
    """In backticks; a link or an include; in prose; a line of a fence; a branch of a drawn tree."""
    sentence: str
    """With what introduces it, and without the mention itself."""
    ahead: str = ""
    """The part of that which comes before it."""

    @property
    def is_history(self) -> bool:
        """Whether the writer knew it to be gone."""
        return bool(_SPEAKS_OF_THE_PAST.search(self.sentence))

    @property
    def is_warned_off(self) -> bool:
        return bool(_WARNS_OFF.search(self.ahead))

    def finding(self, rule: str, message: str, level: Level = "warning", fact: str | None = None) -> Finding:
        return Finding(path=self.file.path, line=self.line, level=level, rule=rule, fact=fact, message=message)


def mentions_in(file: RuleFile) -> Iterator[Mention]:
    for block in blocks(file.text):
        if block.kind != "fence":
            yield from _in_prose(file, block)
        elif _TWIG.search(block.text):
            yield from _in_tree(file, block)
        elif block.language in _SHELLS:
            lead = block.lead.text[-200:] if block.lead else ""
            for number, line in enumerate(block.text.split("\n"), block.line):
                if command := re.sub(r"^\s*[$>] |(?:^|\s)#.*", "", line[:1000]).strip():
                    yield Mention(file, number, command, "command", f"{lead} {line.partition('#')[2]}")


def _in_prose(file: RuleFile, block: Block) -> Iterator[Mention]:
    lead = block.lead.text[-200:] if block.lead and block.lead.text.rstrip("*").endswith(":") else ""
    for offset, sentence in [(0, block.text)] if block.kind == "row" else sentences(block.text):
        prose = CODE_SPAN.sub(lambda match: " " * len(match[0]), sentence)
        found = [("code", match, match[2]) for match in CODE_SPAN.finditer(sentence)]
        found += [("link", match, match[1] or match[2]) for match in _LINK.finditer(prose)]
        found += [
            ("word", match, match[0]) for match in _BARE_PATH.finditer(prose) if prose[match.start() - 2 :][:2] != "]("
        ]
        # What follows the name of a folder outside the project is likely to be in that folder.
        outside = re.search(r"`[~$][^`\s]{0,200}/`", sentence)
        for form, match, text in (each for each in found if not outside or each[1].start() < outside.start()):
            ahead = f"{block.heading} {lead} {prose[max(0, match.start() - 300) : match.start()]}"
            around = f"{ahead} {prose[match.end() : match.end() + 300]}"
            line = block.line_at(offset + match.start())
            yield Mention(file, line, " ".join(text.split()), form, around, ahead)  # type: ignore[arg-type]


def _in_tree(file: RuleFile, block: Block) -> Iterator[Mention]:
    if block.text.lstrip().startswith(("~", "/", "$", "<", "%")):
        return  # it draws a folder outside the project
    above: list[tuple[int, str]] = []
    for number, line in enumerate(block.text.split("\n"), block.line):
        if branch := _BRANCH.match(line):
            above = [*(each for each in above if each[0] < len(branch[1])), (len(branch[1]), branch[2])]
            path = "/".join(name.strip("/") for _, name in above) + "/" * branch[2].endswith("/")
            yield Mention(file, number, path, "tree", line[branch.end() :])
        elif line.strip(" \u2502|"):
            above = []
