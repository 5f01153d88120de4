"""The tables of a server's database. `{key}` is text that sorts by its bytes; each engine fills in the words."""

OF_A_BASE = "base BIGINT NOT NULL REFERENCES bases ON DELETE CASCADE"

_MEMORY = (
    """CREATE TABLE bases (
        id {serial}, name {key} NOT NULL UNIQUE, created_at TEXT NOT NULL,
        identity TEXT NOT NULL, revision BIGINT NOT NULL DEFAULT 0,
        resources BIGINT NOT NULL DEFAULT 0, graph TEXT NOT NULL DEFAULT '')""",
    f"""CREATE TABLE events (
        {OF_A_BASE}, revision BIGINT NOT NULL, id {{key}} NOT NULL, type TEXT NOT NULL, subject {{key}} NOT NULL,
        body TEXT NOT NULL, PRIMARY KEY (base, revision), UNIQUE (base, id))""",
    "CREATE INDEX events_by_subject ON events (base, subject)",
    "CREATE INDEX snapshot_events ON events (base) WHERE type = 'snapshot'",
    f"""CREATE TABLE requests (
        {OF_A_BASE}, key {{key}} NOT NULL, digest TEXT NOT NULL, made_at {{key}} NOT NULL, reply TEXT,
        attempt TEXT NOT NULL, PRIMARY KEY (base, key))""",
    "CREATE INDEX requests_by_age ON requests (made_at)",
    f"""CREATE TABLE checkpoints (
        {OF_A_BASE}, identity TEXT NOT NULL, built_by TEXT NOT NULL, revision BIGINT NOT NULL,
        content {{bytes}} NOT NULL, PRIMARY KEY (base))""",
)

_ACCESS = (
    """CREATE TABLE tokens (
        id {key} PRIMARY KEY, digest {key} NOT NULL UNIQUE, name TEXT NOT NULL, everywhere TEXT,
        created_at {key} NOT NULL, expires_at {key}, revoked_at {key}, used_at {key})""",
    f"""CREATE TABLE grants (
        token {{key}} NOT NULL REFERENCES tokens, {OF_A_BASE}, role TEXT NOT NULL, PRIMARY KEY (token, base))""",
    "CREATE INDEX grants_by_base ON grants (base)",
    # It outlives the bases that it names.
    """CREATE TABLE audit (
        id {serial}, at {key} NOT NULL, token {key}, name TEXT NOT NULL, address TEXT,
        base {key}, base_id BIGINT, action TEXT NOT NULL, subject TEXT, outcome {key} NOT NULL)""",
    "CREATE INDEX audit_by_base ON audit (base_id, id)",
    "CREATE INDEX audit_by_age ON audit (outcome, at)",
)

_CONTENT = (
    f"CREATE TABLE resource_store ({OF_A_BASE}, revision BIGINT NOT NULL, PRIMARY KEY (base))",
    # A version is there from the revision `added` until `removed`.
    f"""CREATE TABLE resource_versions (
        number {{serial}}, {OF_A_BASE}, added BIGINT NOT NULL, removed BIGINT,
        id {{key}} NOT NULL, name TEXT NOT NULL, kind TEXT NOT NULL, title TEXT NOT NULL, source {{key}} NOT NULL,
        file TEXT, sections INTEGER NOT NULL, ingested_at TEXT NOT NULL,
        stamp TEXT NOT NULL, digest TEXT NOT NULL, body TEXT NOT NULL)""",
    "CREATE INDEX resource_versions_by_id ON resource_versions (base, id)",
    f"""CREATE TABLE resource_names (
        {OF_A_BASE}, name {{key}} NOT NULL, version BIGINT NOT NULL REFERENCES resource_versions ON DELETE CASCADE,
        PRIMARY KEY (base, name, version))""",
    "CREATE INDEX resource_names_by_version ON resource_names (version)",
    f"CREATE TABLE resource_cursors ({OF_A_BASE}, source {{key}} NOT NULL, cursor TEXT NOT NULL)",
    "CREATE INDEX resource_cursors_by_base ON resource_cursors (base)",
    f"""CREATE TABLE resource_snapshots (
        {OF_A_BASE}, id {{key}} NOT NULL, revision BIGINT NOT NULL, PRIMARY KEY (base, id))""",
    f"CREATE TABLE resource_forgotten ({OF_A_BASE}, id {{key}} NOT NULL, PRIMARY KEY (base, id))",
    "{enable_vectors}",
    f"""CREATE TABLE vectors (
        {OF_A_BASE}, kind {{key}} NOT NULL, model BIGINT NOT NULL, digest BIGINT NOT NULL,
        owner TEXT NOT NULL, shelf INTEGER NOT NULL, vector {{vector}} NOT NULL,
        PRIMARY KEY (base, kind, model, digest))""",
    f"CREATE TABLE embedding ({OF_A_BASE}, done TEXT NOT NULL, taken_until {{key}} NOT NULL, PRIMARY KEY (base))",
    f"CREATE TABLE webhooks ({OF_A_BASE}, secret TEXT NOT NULL, PRIMARY KEY (base))",
    f"""CREATE TABLE webhook_parts (
        {OF_A_BASE}, resource {{key}} NOT NULL, part {{key}} NOT NULL, received_at {{key}} NOT NULL,
        body TEXT NOT NULL, PRIMARY KEY (base, resource, part))""",
)

_GRAPHS = (
    f"""CREATE TABLE graphs (
        {OF_A_BASE}, revision TEXT NOT NULL, committed_at TEXT NOT NULL, dirty INTEGER NOT NULL,
        published_at TEXT NOT NULL, dependencies TEXT NOT NULL, ancestors TEXT NOT NULL, content {{bytes}} NOT NULL,
        PRIMARY KEY (base))""",
    f"""CREATE TABLE outside_uses (
        {OF_A_BASE}, module {{key}} NOT NULL, name {{key}} NOT NULL, names TEXT NOT NULL, sites TEXT NOT NULL)""",
    "CREATE INDEX outside_uses_by_name ON outside_uses (name, module, base)",
    "CREATE INDEX outside_uses_by_module ON outside_uses (module, base)",
    "CREATE INDEX outside_uses_by_base ON outside_uses (base)",
)

# Step n takes the schema from version n to n + 1. A released step is never edited.
MIGRATIONS: list[tuple[str, ...]] = [(*_MEMORY, *_ACCESS, *_CONTENT, *_GRAPHS)]
