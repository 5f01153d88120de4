"""Where the rule files that people wrote no longer fit the project."""

from tenure.memory.reader import Memory
from tenure.model.findings import Finding


def rule_file_drift(memory: Memory) -> list[Finding]:
    """Paths, symbols and commands that no longer exist, and advice that a current fact contradicts."""
    from tenure.checks.drift.advice import contradicted_advice
    from tenure.checks.drift.commands import missing_commands
    from tenure.checks.drift.mentions import mentions_in
    from tenure.checks.drift.past import Past
    from tenure.checks.drift.paths import missing_paths
    from tenure.checks.drift.symbols import missing_symbols
    from tenure.learning.rule_files.files import rule_files

    project, graph = memory.code.project, memory.code.graph()
    unread: list[str] = []
    files = rule_files(project, graph.listing.paths, unread.append)
    mentions = [mention for file in files for mention in mentions_in(file)]
    past = Past(project, graph)
    found = [
        *(Finding(level="warning", rule="rule-file-drift", message=message) for message in unread),
        *missing_paths(past, mentions),
        *missing_symbols(past, mentions),
        *missing_commands(past, mentions),
        *contradicted_advice(memory, files, mentions),
    ]
    return sorted(dict.fromkeys(found), key=lambda finding: (finding.path or "", finding.line or 0))
