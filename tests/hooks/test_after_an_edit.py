CLEAN = "def total(lines):\n    return sum(lines) + 0\n"
IMPORT = "from shop.money import format_price\n\n\n"
ONE = f"{IMPORT}def total(lines):\n    return format_price(sum(lines))\n"
TWO = f"{ONE}\n\ndef tax(lines):\n    return format_price(1)\n"


def test_the_facts_about_a_file_come_once_a_session(tenure, agent):
    tenure.remember("Totals exclude tax", kind="convention", about=["shop/invoice.py::total"])
    tenure.remember("Prices come from the catalogue", about=["shop/money.py"])
    tenure.remember("Deploy on Tuesdays", kind="decision")
    first = agent()
    assert first.read("shop/invoice.py") == ""
    said = first.edit("shop/invoice.py", CLEAN)
    assert "Totals exclude tax" in said
    assert "catalogue" not in said
    assert "Tuesdays" not in said
    assert first.edit("shop/invoice.py", CLEAN + "\n") == ""
    assert "Totals exclude tax" in agent(session="second").edit("shop/invoice.py", CLEAN)


def test_a_finding_is_said_again_only_when_it_is_made_again(tenure, agent):
    tenure.remember("format_price is deprecated, use format_money")
    claude = agent()
    assert "invoice.py:5" in claude.edit("shop/invoice.py", ONE)
    second = claude.edit("shop/invoice.py", TWO)
    assert "invoice.py:9" in second
    assert "invoice.py:5" not in second
    assert claude.edit("shop/invoice.py", CLEAN) == ""
    assert "invoice.py:5" in claude.edit("shop/invoice.py", ONE)


def test_a_marker_in_the_code_is_enough(shop, agent):
    marked = 'from warnings import deprecated\n\n\n@deprecated("Use format_money")\ndef format_price(amount): ...\n'
    shop.write({"shop/money.py": f"{marked}\n\ndef format_money(cents): ...\n"}).commit()
    assert "format_money" in agent().edit("shop/invoice.py", ONE)


def test_a_marker_counts_at_once_in_the_words_of_its_language(shop, agent):
    money = "class Money {\n  %spublic static int Old() => 1;\n}\n"
    shop.write({"Money.cs": money % ""}).commit()
    claude = agent()
    claude.edit("shop/invoice.py", CLEAN)
    claude.edit("Money.cs", money % "[Obsolete] ")
    assert "Cart.cs:2" in claude.edit("Cart.cs", "class Cart {\n  int Total() => Money.Old();\n}\n")


def test_an_edit_through_the_shell_counts(tenure, shop, agent):
    tenure.remember("format_price is deprecated, use format_money")
    shop.write({"shop/invoice.py": ONE})
    assert "invoice.py:5" in agent().run(f"cd shop && cat > invoice.py <<'E'\n{ONE}E")


def test_a_subagent_is_told_for_itself(tenure, shop, agent):
    tenure.remember("Totals exclude tax", kind="convention", about=["shop/invoice.py"])
    claude = agent()
    assert "exclude tax" in claude.tool("Edit", {"file_path": "shop/invoice.py"}, agent_id="helper")
    assert "exclude tax" in claude.edited("shop/invoice.py")


def test_a_file_outside_the_project_or_a_failed_edit_is_passed_over(tenure, agent, failures, on_disk):
    tenure.remember("Totals exclude tax", kind="convention", about=["shop/invoice.py"])
    claude = agent()
    assert claude.edited("../elsewhere.py") == ""
    assert claude.tool("Edit", {"file_path": "shop/invoice.py"}, hook_event_name="PostToolUseFailure", error="No") == ""
    assert on_disk("elsewhere.py") == failures() == []
