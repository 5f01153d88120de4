import random

import pytest

from tenure import InvalidInputError, to_json
from tenure.cli.run import run

PROFILE = "shop/accounts.py::Accounts.getUserProfile"


@pytest.mark.parametrize(
    "query",
    ["getUserProfile", "get_user_profile", "GETUSERPROFILE", "user profiles", "Accounts.getUserProfile()", PROFILE],
)
def test_an_identifier_is_found_in_any_style(shop, found, query):
    assert found(query)[0] == PROFILE


def test_a_hit_has_its_place_its_symbol_and_the_lines_that_match(repo, tenure):
    steps = "".join(f"    step_{number}()\n" for number in range(30))
    repo.write({"job.py": f"import os\n\n\ndef nightly(day):\n{steps}    raise Overdrawn('ledger is negative')\n"})
    result = tenure.search("ledger is negative")
    [hit] = to_json(result)["hits"]
    assert hit.items() >= {"source": "code", "path": "job.py", "line": 4, "symbol": "job.py::nightly"}.items()
    assert result.render().splitlines() == [
        "job.py:4 nightly",
        "  | def nightly(day): …",
        "  |     raise Overdrawn('ledger is negative')",
        "By keyword only: embeddings are switched off.",
    ]


def test_the_end_of_a_long_function_and_of_a_long_section_are_cited_by_their_own_lines(repo, tenure):
    body = "".join(f"    value = compute(value, {number})\n" for number in range(400))
    prose = "".join(f"Paragraph {number} says very little at some length.\n\n" for number in range(200))
    repo.write({"a.py": f"def long():\n{body}    return zebra\n", "docs/a.md": f"# Title\n\n{prose}The zebra runs.\n"})
    hits = tenure.search("zebra").hits
    assert {(hit.path, hit.symbol) for hit in hits} == {("a.py", "a.py::long"), ("docs/a.md", None)}
    for hit in hits:
        assert "zebra" in hit.text
        assert len(hit.text) < 600
        assert (repo.root / hit.path).read_text().split("\n")[hit.line - 1].strip() == hit.text.split("\n")[0].strip()


def test_definitions_come_before_mentions_and_source_before_tests(repo, found):
    uses = "    settle_invoice(1)\n" * 12
    repo.write(
        {
            "billing.py": "def settle_invoice(invoice):\n    return invoice\n",
            "batch.py": f"from billing import settle_invoice\n\ndef nightly():\n{uses}",
            "tests/test_billing.py": f"from billing import settle_invoice\n\ndef test_settle_invoice():\n{uses}",
        }
    )
    for query in ("settle_invoice", "settle invoice"):
        symbols = [name for name in found(query) if "::" in name]
        assert symbols == [
            "billing.py::settle_invoice",
            "batch.py::nightly",
            "tests/test_billing.py::test_settle_invoice",
        ]
    assert found("tests of settling an invoice")[0] == "tests/test_billing.py::test_settle_invoice"


def test_live_code_comes_before_deprecated_code(repo, tenure, found):
    repo.write(dict.fromkeys(("a.py", "b.py"), "def format_money(amount):\n    return str(amount)\n"))
    assert found("format money") == ["a.py::format_money", "b.py::format_money"]
    tenure.remember(
        "Use the new one", kind="deprecation", about=["a.py::format_money"], replacement="b.py::format_money"
    )
    result = tenure.search("format money")
    assert [(hit.path, hit.status) for hit in result.hits] == [("b.py", None), ("a.py", "deprecated")]
    assert "a.py:1 format_money DEPRECATED: use b.py::format_money" in result.render()


def test_a_test_or_deprecated_code_with_the_very_words_gives_way_to_what_it_stands_for(repo, tenure, found):
    repo.write(
        {
            "mail.py": "def send_invoice_email(user):\n    pass\n\ndef post_bill(user):\n    return user.invoice\n",
            "hooks.py": "def resend(event):\n    return event.failed\n",
            "tests/test_hooks.py": "from hooks import resend\n\ndef test_retry_failed_webhooks():\n    resend(1)\n",
        }
    )
    old, new = "mail.py::send_invoice_email", "mail.py::post_bill"
    test = "tests/test_hooks.py::test_retry_failed_webhooks"
    tenure.remember("Use the new one", kind="deprecation", about=[old], replacement=new)
    assert found("send invoice email") == [new, old]
    assert found("send_invoice_email")[0] == old
    assert found("retry failed webhooks") == ["hooks.py::resend", test]
    assert found("tests that retry failed webhooks")[0] == test


def test_each_area_can_be_asked_alone(repo, tenure):
    repo.write({"quota.py": "def quota():\n    pass\n", "README.md": "# Limits\n\nEach tenant has a quota.\n"})
    commit = repo.commit("Add a quota\n\nOne tenant starved the others.")

    def places(**options):
        return {(hit.source, hit.path) for hit in tenure.search("quota", **options).hits}

    everything = {("code", "quota.py"), ("docs", "README.md"), ("history", f"commit:{commit}")}
    assert places() == everything
    for area in ("code", "docs", "history", "sessions"):
        assert places(in_=[area]) == {place for place in everything if place[0] == area}
    assert len(places(limit=2)) == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_language_without_a_parser_is_searched_as_text_however_it_was_saved(repo, tenure, capfd, encoding, ending):
    source = "package main\n\n// Café opening hours.\nfunc parseOpeningHours() {}\n"
    repo.write({"main.odin": source.replace("\n", ending).encode(encoding), "empty.odin": b"", "blob": b"\0\x81cafe"})
    [hit] = tenure.search("cafe").hits
    assert (hit.source, hit.path, hit.line, hit.symbol) == ("code", "main.odin", 1, None)
    assert hit.text == source.replace("\n\n", "\n").strip()
    assert capfd.readouterr().err == ""


def test_scripts_without_spaces_are_found(repo, found):
    repo.write({"docs/a.md": "# 請求\n\n請求書は月末に発行する。\n", "docs/b.md": "# 配送\n\n荷物は翌日に届く。\n"})
    assert found("月末") == ["docs/a.md"]


def test_a_name_that_is_a_stop_word_is_found(repo, found):
    repo.write({"q.py": "class Rows:\n    def only(self):\n        pass\n\n    def all(self):\n        pass\n"})
    assert found("only") == ["q.py::Rows.only"]
    assert found("where is Rows.all defined?")[0] == "q.py::Rows.all"


@pytest.mark.parametrize(
    "query",
    [
        '"thumbnail',
        "thumbnail*",
        "NEAR(thumbnail",
        "-thumbnail",
        "body: thumbnail",
        "^thumbnail) NOT {",
        "'; thumbnail--",
    ],
)
def test_punctuation_is_never_syntax(shop, found, query):
    assert found(query) == ["shop/pictures.py::make_thumbnail"]


def test_odd_queries_get_an_answer(shop, tenure, found):
    chance = random.Random(1)
    letters = "\"'*^(){}[]:+-#_. \t\nabcAND\U0001d518é請\u0301\u200b%\\"
    for _ in range(25):
        tenure.search("x" + "".join(chance.choices(letters, k=chance.randint(1, 12)))).render()
    assert found("?! ***") == found("zzyzx") == found("a" * 100_000) == []
    with pytest.raises(InvalidInputError, match="empty"):
        tenure.search("  ")


def test_a_passage_cannot_pass_for_a_line_of_the_reply(repo, capfd):
    repo.write({"notes.go": "alpha \x1b[2J\nalpha\u2028Nothing found.\nother.py:1 forged\n"})
    assert run(["-C", str(repo.root), "search", "alpha", "--in", "code", "--limit", "1"]) == 0
    head, *passage, _notice = capfd.readouterr().out.splitlines()
    assert head == "notes.go:1"
    assert all(line.startswith("  | ") and "\x1b" not in line for line in passage)


def test_the_best_hit_is_quoted_and_the_others_get_a_line_or_a_place(repo, tenure):
    repo.write({f"m{number}.py": f"def f{number}():\n    return 'zebra'\n" for number in range(6)})
    result = tenure.search("zebra")
    leads = [f"m{number}.py:1 f{number}" + " \"return 'zebra'\"" * (number < 4) for number in range(1, 6)]
    assert result.render().splitlines()[:8] == ["m0.py:1 f0", "  | def f0():", "  |     return 'zebra'", *leads]
    assert all("zebra" in hit["text"] for hit in to_json(result)["hits"])
    assert tenure.search("how do we get a zebra?").render().count("'zebra'") == 6
    assert tenure.search("zebra", limit=16).render().count("| def") == 6


def test_hits_in_one_file_share_its_path(repo, tenure):
    repo.write({"zoo.py": "".join(f"def f{number}():\n    return 'zebra'\n" for number in range(3))})
    assert "\nzoo.py:3 f1 \"return 'zebra'\", :5 f2 \"return 'zebra'\"\n" in tenure.search("zebra").render()


def test_a_reason_is_quoted_even_if_code_matches_better(repo, tenure):
    repo.write({f"m{number}.py": "def lock_ledger():\n    return 'lock the ledger'\n" for number in range(4)})
    repo.commit("Lock the ledger\n\nTwo workers once paid one invoice twice.")
    assert "  | Two workers once paid one invoice twice." in tenure.search("why `lock_ledger`?").render()
    assert "twice" not in tenure.search("where is `lock_ledger`?").render()


def test_the_facts_that_match_come_first(shop, tenure):
    tenure.remember("Thumbnails are PNG", topic="thumbnail.format", value="png")
    tenure.remember("Thumbnails are WebP", topic="thumbnail.format", value="webp", why="A third of the size")
    tenure.remember("Invoices are numbered by year")
    result = tenure.search("why are thumbnails WebP?")
    assert [fact.text for fact in result.facts] == ["Thumbnails are WebP"]
    assert "A third of the size" in result.render().splitlines()[0]
    assert result.hits[0].symbol == "shop/pictures.py::make_thumbnail"
    assert tenure.search("why are thumbnails WebP?", in_=["code"]).facts == []


def test_a_learned_deprecation_answers_why_only_of_what_it_names(shop, tenure):
    marked = (
        'from warnings import deprecated\n@deprecated("Thumbnails are resized in the background")\ndef shrink(): ...'
    )
    shop.write({"shop/old.py": marked}).commit()
    assert tenure.search("why are thumbnails resized in the background?").facts == []
    for question in ("why is shrink deprecated?", "how are thumbnails resized in the background?"):
        assert [fact.kind for fact in tenure.search(question).facts] == ["deprecation"]


def test_a_long_commit_that_is_found_by_its_subject_is_quoted_from_its_start(shop, tenure):
    paragraphs = ["The old host lost files.", "Some more was changed on the way. " * 24, "That is all of it. " * 17]
    shop.commit("Move avatars to the bucket\n\n" + "\n\n".join(paragraphs))
    [hit] = tenure.search("why move avatars to the bucket?", in_=["history"]).hits
    assert "The old host lost files." in hit.text


def test_facts_beyond_the_first_few_are_counted(shop, tenure):
    for place in ("lists", "emails", "search results", "the basket", "invoices"):
        tenure.remember(f"Show a thumbnail in {place}", scope=[f"{place}/**"])
    result = tenure.search("thumbnail")
    assert len(result.facts) == 3 and "+2 facts: see `recall`." in result.render()


def test_a_helper_of_the_best_hit_comes_before_a_stranger_that_matches_as_well(repo, found):
    filling = "(page):\n    return page.replace('SITE', 'zebra')\n"
    serving = "def serve_zebra_page(page):\n    return fill(page)\n"
    repo.write({"views.py": f"{serving}\ndef fill{filling}", "a.py": f"def fill{filling}"})
    assert found("serving a page of zebras") == ["views.py::serve_zebra_page", "views.py::fill", "a.py::fill"]


def test_many_imports_count_against_a_file_that_also_does_something(repo, found):
    steps = "".join(f"step({number})\n" for number in range(12))
    imports = "".join(f"import m{number}\n" for number in range(8))
    repo.write({"head.py": f"import zebra\n{imports}{steps}", "script.py": f"print('zebra')\n{steps * 2}"})
    assert found("zebra") == ["script.py", "head.py"]


def test_a_files_imports_come_after_code_that_does_something(repo, tenure):
    imports = "import zebra\nimport os\nimport sys\n"
    repo.write({"head.py": imports, "script.py": "print('a zebra, among many other animals')\n"})
    assert [hit.path for hit in tenure.search("zebra").hits] == ["script.py", "head.py"]
