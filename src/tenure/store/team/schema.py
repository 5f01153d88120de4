"""The tables of a server's database. `{key}` is text that sorts by its bytes; each engine fills in the words."""

OF_A_BASE = "base BIGINT NOT NULL REFERENCES bases ON DELETE CASCADE"

_MEMORY = (
    """CREATE TABLE bases (
        id {serial}, name {key} NOT NULL UNIQUE, created_at TEXT NOT NULL,
        identity TEXT NOT NULL, revision BIGINT NOT NULL DEFAULT 0,
        resources BIGINT NOT NULL DEFAULT 0, graph TEXT NOT NULL DEFAULT '')""",
    f"""CREATE TABLE events (
        position {{serial}}, {OF_A_BASE}, revision BIGINT NOT NULL,
        id {{key}} NOT NULL, type TEXT NOT NULL, subject {{key}} NOT NULL, body TEXT NOT NULL, UNIQUE (base, id))""",
    "CREATE INDEX events_by_revision ON events (base, revision)",
    "CREATE INDEX events_by_subject ON events (base, subject)",
    "CREATE INDEX snapshot_events ON events (base) WHERE type = 'snapshot'",
    f"""CREATE TABLE requests (
        {OF_A_BASE}, key {{key}} NOT NULL, digest TEXT NOT NULL, made_at {{key}} NOT NULL, reply TEXT,
        PRIMARY KEY (base, key))""",
    "CREATE INDEX requests_by_age ON requests (made_at)",
    f"""CREATE TABLE checkpoints (
        {OF_A_BASE}, identity TEXT NOT NULL, built_by TEXT NOT NULL, revision BIGINT NOT NULL,
        content {{bytes}} NOT NULL, PRIMARY KEY (base))""",
)

_ACCESS: tuple[str, ...] = ()

_CONTENT: tuple[str, ...] = ("{enable_vectors}",)

_GRAPHS: tuple[str, ...] = ()

# Step n takes the schema from version n to n + 1. A released step is never edited.
MIGRATIONS: list[tuple[str, ...]] = [(*_MEMORY, *_ACCESS, *_CONTENT, *_GRAPHS)]
