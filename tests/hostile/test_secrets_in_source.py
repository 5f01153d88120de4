"""A credential in source code reaches no answer, and no file of Tenure's but the graph's index."""

import json

from tenure import Tenure, to_json

KEY = "ghp_" + "Leak".ljust(36, "x")
BANK = f'''
"""Talks to the bank with {KEY}."""
import warnings

DB_PASSWORD: str = "Leak one"
TOKEN = "{KEY}"


def connect(password="Leak two", token: str = "Leak three"):
    """Use password: Leak12345 here."""
    warnings.warn("connect is deprecated, use {KEY}", DeprecationWarning)
'''
# The graph keeps only the start of a signature or a docstring. In some of these it ends inside the secret.
CUT = "".join(
    f'def cut{n}({"a" * n}, password="Leak and more words"):\n    """{"a" * (n + 60)} pg://u:Leak56789012345@h/db"""\n'
    for n in range(195, 235, 5)
)


def test_no_answer_and_no_other_file_has_it(repo):
    files = {
        "bank.py": BANK,
        "cut.py": CUT,
        "login.ts": f'/** Uses {KEY} */\nexport function login(password: string = "Leak four") {{}}\n',
        "bank.c": '#define PASSWORD "Leak five"\n',
        "AGENTS.md": f"- Always use `bank/{KEY}.py` to pay.\n",
    }
    repo.write(files).commit()
    user = Tenure(repo.root)
    user.learn()
    names = ["bank.py", "cut.py", "login.ts", "bank.c", "connect", *(f"cut{n}" for n in range(195, 235, 5))]
    answers = [
        user.brief(task="connect to the bank", files=["bank.py"]),
        *map(user.explore, names),
        user.search("bank password token cut", limit=50),
        user.impact(["connect"]),
        user.recall(),
        user.doctor(),
    ]
    said = [text for answer in answers for text in (answer.render(), json.dumps(to_json(answer)))]
    assert [text for text in said if "Leak" in text] == []
    assert sum("[REDACTED]" in text for text in said) > len(names)
    kept = [file for file in (repo.root / ".git/tenure").rglob("*") if file.is_file()]
    assert {file.name.partition("-")[0] for file in kept if b"Leak" in file.read_bytes()} <= {"index.db"}
