"""What an agent is told of each tool. Every session pays for every character, so nothing is said twice.

A field is explained only if its name, type and choices leave a doubt. A sentence is left out where a field that it
names in backticks is not offered.
"""

GISTS: dict[str, tuple[str, ...]] = {
    "brief": ("Commands, layout and rules; with `task` or `files`, where to start.", "`budget`: tokens."),
    "generate_snapshot": ("Reindex. Rarely needed: answers include your edits.",),
    "explore": (
        "A symbol, path or table:x with its neighbours, or only its `callers`.",
        "No `name`: the architecture.",
    ),
    "traverse": ("Tree of what a symbol or file uses (out), or of its users.",),
    "find_path": ("How one symbol, route:GET /x or table:x reaches another.",),
    "impact_analysis": (
        "Before changing symbols or paths: what may break.",
        "After: `diff` HEAD.",
        "`org`: other repositories too.",
    ),
    "check": ("After editing: finds banned code and broken callers.", "`against`: a git ref.", "`all`: old uses too."),
    "remember": (
        "Save a lasting decision, or a hard error and its fix.",
        "A `topic`'s new `value` ends the old.",
        "`about`: symbols, paths, packages.",
        "`scope`: globs.",
        "`evidence`: commits, PRs, URLs.",
        "`supersedes`: ids.",
        "If a topic that it `depends_on` changes (to `when`), its value is `then`.",
        "`personal`: for all the user's projects.",
        "`session`: a working note.",
        "`base`: a followed one.",
    ),
    "recall": ("Decisions in force, or `as_of` or `known_at` a date.", "`history`: ended ones too."),
    "revise": ("Mark a fact as ended `on` a date (retire), never true (retract) or still true.",),
    "search": ("Ask where, how or why, or paste an error. Gives matching decisions too.",),
}
