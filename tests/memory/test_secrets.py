import pytest

from tenure.model.secrets import redact

# Put together here, so that no scanner takes this file for a leak.
TAIL = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
KEYS = [prefix + TAIL for prefix in ("ghp_", "github_pat_", "glpat-", "sk-", "sk-ant-api03-", "sk-proj-", "sk_live_")]
KEYS += [prefix + TAIL for prefix in ("xoxb-", "AIza", "npm_", "hf_", "pypi-AgE", f"eyJ{TAIL}.eyJ{TAIL}.")]
KEYS += ["AKIA" + "IOSFODNN7EXAMPLE", f"-----BEGIN RSA PRIVATE KEY-----\n{TAIL}\n-----END RSA PRIVATE KEY-----"]


@pytest.mark.parametrize("key", KEYS, ids=lambda key: key[:8])
def test_a_key_is_known_by_its_shape(key):
    assert redact(f"We use {key} (for now).") == "We use [REDACTED] (for now)."


@pytest.mark.parametrize(
    ("before", "secret", "after"),
    [
        ("postgres://app:", "p@ssword", "@db.internal/app"),
        ("Authorization: Bearer ", TAIL, ""),
        ("aws_secret_access_key = ", "wJalrXUtnFEMI/K7MDENG/bPxRfiCY", ""),
        ('{"password": "', "correcthorse", '"}'),
        ("DB_PASSWORD=", "correcthorse", " make run"),
        ("The staging password is ", "hunter2", ", sadly"),
        ('{"password": "', "abc def 123", '", "user": "me"}'),
        ('{"password": "', r"it's a \"b\" c", '"}'),
        (r'"{\"secret\": \"', "abc def", r'\"}"'),
        ("'api_key' => '", "abc def", "',"),
        ('The passphrase is "', "correct horse battery", '".'),
        ("the password is ", "Tr0ub4dor&3", ""),
        ("(the password for the staging box is ", "Tr0ub;4,d(or", ")."),
        ("password: ", "Tr@ub&dor", ""),
        ("https://example.com/?token=", "abc123def", "&page=2"),
        ("Server=db;Password=", "abc&123def", ";User Id=me"),
        ("DB_PASS=", "correct&horse", " make run"),
        ("mysql -u root -p", "Hunter2x", " shop"),
        ("mysqldump -h db -p'", "abc def", "' shop"),
        ("sshpass -p ", "hunter", " ssh -p 2222 box"),
        ("docker login -u me -p ", "hunter", ""),
        ("redis-cli -h cache -a ", "hunter", " ping"),
        ("curl -s -u me:", "hunter", " https://example.com"),
        ("deploy --password ", "Hunter2x", " --fast"),
        ("deploy --password '", "abc def", "'"),
        ("CREATE USER app IDENTIFIED BY '", "abc def", "';"),
        ("<password>", "abc def", "</password>"),
        ('def f(token: str | None = "', "abc def", '", tries=3)'),
        ("function f(password?: string = '", "abc def", "')"),
        ("const API_KEY: &'static str = \"", "abc def", '";'),
        ('const Password string = "', "abc def", '"'),
        ('char password[] = "', "abc def", '";'),
        ('#define DB_PASSWORD  "', "abc def", '"'),
        ('SECRET_KEY = b"', "abc def", '"'),
        ('os.environ.get("DB_PASSWORD", "', "abc def", '")'),
        ('process.env.JWT_SECRET || "', "abc def", '";'),
    ],
)
def test_a_secret_is_known_by_what_stands_before_it(before, secret, after):
    assert redact(before + secret + after) == redact(f"{before}[REDACTED]{after}") == f"{before}[REDACTED]{after}"


@pytest.mark.parametrize(
    "text",
    [
        "The token is refreshed hourly, and the password is hashed with argon2",
        "Set API_KEY=$API_KEY or token = get_token2(user)",
        "See task-management-and-scheduling-module at 0123456789abcdef0123456789abcdef01234567",
        "https://example.com:8080/a@b and postgres://app:${PASSWORD}@db",
        "The token is base64-encoded, and the password is argon2id-hashed",
        "Bearer authentication-is-required-here",
        "mysql -u root -p shop, or mysql -p$PASSWORD -P3306 --protocol tcp",
        "mkdir -p build2024 && docker run -p 8080:80 app && ssh -p2222 box",
        "Pass the --password option; the token is required!",
        'login(password="", user="someone") and token = tokens2[0]',
        'def f(password: str, mode="text", token: str = "")',
        'if token == "word" or secret: kind = f"{word}"',
        "It listens at http://localhost:80…",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


def test_every_field_is_redacted_before_any_write(team, home):
    key = KEYS[0]
    texts = dict.fromkeys(("text", "why", "topic", "value", "replacement", "pattern", "then", "when"), f"a {key}")
    lists = {name: [f"b/{key}"] for name in ("about", "scope", "depends_on")}
    reply = team.remember(**texts, **lists, evidence=[f"https://example.com/?t={key}"])
    assert "A secret was redacted" in reply.render()
    team.confirm(reply.fact.id, why=key, evidence=[f"session:{key}"])
    team.retire(reply.fact.id, why=key)
    team.set("db.password", TAIL)
    team.snapshot_create(key)
    team.remember("Later")
    team.snapshot_restore(team.snapshot_list().snapshots[0].name)
    files = [path for folder in (team.root, home) for path in folder.rglob("*") if path.is_file()]
    assert [path for path in files if TAIL.lower().encode() in path.read_bytes().lower()] == []
