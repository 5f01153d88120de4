"""What is kept of an agent's session. These are plain classes: a hook has no time to import `dataclasses`."""

OPENING, CLOSING = "<tenure-context>", "</tenure-context>"
"""Around everything that a hook gives to a model, so that it is known again in a transcript."""

NOTED = "Noted for this session"
"""Starts the reply to `remember --session`, by which a hook knows whose note it is."""

NO_CLIENT = "tenure"
"""The client of a session that only holds notes, made while no hook was heard from."""


class Session:
    """Times are seconds since the epoch."""

    number: int
    id: str
    """The client's own, where it gives one."""
    client: str
    tree: str
    """The root of its working tree."""
    branch: str
    head: str
    started: float
    seen: float
    ended: int
    follows: int
    """The number of the session whose open work it was shown, or 0."""
    transcript: str
    transcript_read: int
    """How many bytes of the transcript have been taken in."""
    compactions: int
    restored: int
    """The latest compaction after which the thread was put back."""
    calls: int
    volume: int
    """The bytes that the client has sent since the thread was last put back."""
    announcements: int
    """How often the client has said that it may compact."""
    digested: float
    """What `seen` was when the digest was written."""
    extracted: int
    """The number of the last entry that was searched for lasting rules."""


class Entry:
    """One thing that happened. The same thing again only renews its entry, so an event that fires twice is one."""

    def __init__(
        self,
        kind: str,
        text: str,
        detail: str = "",
        weight: int = 0,
        first: float = 0,
        last: float = 0,
        number: int = 0,
    ) -> None:
        self.kind = kind
        self.text = text
        self.detail = detail
        self.weight = weight
        """Among entries of one kind, the lightest are dropped first."""
        self.first = first
        self.last = last
        self.number = number
