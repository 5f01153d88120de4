import re
from base64 import b64encode

import pytest
from publishing import packed


@pytest.fixture
def history(shop):
    """The ids of an old value, the value that replaced it, and a fact that depended on the old one."""
    old = shop.remember("Use requests for HTTP", topic="http.client", value="requests", since="2020-01-01")
    mock = shop.remember(
        "Mock with responses", topic="http.mock", value="responses", depends_on=["http.client"], since="2020-06-01"
    )
    evidence = ["#412", "https://example.com/adr/5"]
    new = shop.remember("Use httpx for HTTP", topic="http.client", value="httpx", since="2023-01-01", evidence=evidence)
    return old.fact.id, new.fact.id, mock.fact.id


def rows(page):
    return page.locator("main .rows .says")


def part(page, heading):
    return page.locator("section").filter(has=page.get_by_role("heading", name=re.compile(f"^{heading}")))


def test_the_timeline_shows_what_held_at_any_time(visit, local, history, expect):
    page = visit(local)
    page.get_by_label("Origin").select_option("Written")
    expect(rows(page)).to_have_text(["Use httpx for HTTP", "Mock with responses"])
    page.get_by_label("As of").fill("March 5, 2021")
    page.keyboard.press("Enter")
    expect(rows(page)).to_have_text(["Mock with responses", "Use requests for HTTP"])
    expect(page.locator(".lede")).to_have_text("2 matching facts held on 2021-03-05")
    page.reload()
    expect(rows(page)).to_have_text(["Mock with responses", "Use requests for HTTP"])

    page.get_by_role("slider").press("Home")
    expect(page.get_by_text("No fact matches")).to_be_visible()
    page.keyboard.press("End")
    expect(rows(page).first).to_have_text("Use httpx for HTTP")
    page.get_by_label("All history").check()
    page.get_by_label("Filter by words").fill("REQUE")
    expect(rows(page)).to_have_text(["Use requests for HTTP"])
    expect(page.locator(".badge")).to_have_text("superseded")

    page.visitor.refusals.add(400)
    page.get_by_label("As of").fill("01/02/2024")
    page.get_by_label("As of").press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("01/02/2024")


def test_a_fact_leads_to_its_evidence_successors_and_dependents(visit, local, history, expect):
    old, _, _ = history
    page = visit(local)
    page.go(f"local/fact?id={old}")
    expect(page.locator(".reason")).to_have_text("Superseded on 2023-01-01 by Use httpx for HTTP")
    page.locator(".reason a").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Use httpx for HTTP")
    expect(page.locator(".lineage .says")).to_have_text(["Use httpx for HTTP", "Use requests for HTTP"])
    expect(part(page, "Evidence")).to_contain_text("#412")
    expect(part(page, "Evidence").get_by_role("link")).to_have_attribute("href", "https://example.com/adr/5")
    part(page, "Dependents").get_by_role("link", name="Mock with responses").click()
    expect(page.locator(".reason")).to_contain_text("http.client changed from requests to httpx")
    expect(part(page, "Depends on").get_by_role("link")).to_have_text("Use httpx for HTTP")

    page.visitor.refusals.add(404)
    page.go("local/fact?id=nothing")
    expect(page.get_by_role("heading", level=1)).to_have_text("No such fact")
    for address in ("local/constructor", "elsewhere/timeline"):
        page.go(address)
        expect(page.get_by_role("heading", level=1)).to_have_text("Not found")


def test_a_long_timeline_grows_on_request_and_back_returns_to_the_same_place(visit, local, plant, expect):
    plant(*({"id": f"k{n:011}", "text": f"Rule {n}"} for n in range(120)))
    page = visit(local)
    page.go("local/timeline?q=rule")
    expect(rows(page)).to_have_count(50)
    page.get_by_role("button", name="Show more (70 left)").click()
    expect(rows(page)).to_have_count(100)
    link = page.get_by_role("link", name="Rule 30", exact=True)
    link.focus()
    scroll = page.evaluate("scrollY")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Rule 30")
    page.go_back()
    expect(link).to_be_focused()
    assert page.evaluate("scrollY") == scroll > 0


def test_migrations_show_the_uses_that_remain(visit, local, shop, repo, expect):
    shop.remember("Totals moved", about=["old_total"], replacement="shop/money/prices.py::total")
    page = visit(local)
    page.switch("3")
    expect(part(page, "Under way")).to_contain_text("50% moved")
    page.get_by_text("1 use in 1 file").click()
    expect(page.locator(".places > li")).to_have_text("shop/orders/basket.pyquote:7")
    repo.write({"shop/orders/basket.py": "def place(items):\n    return 1\n"})
    page.get_by_role("link", name="Migrations").click()
    expect(part(page, "No uses left")).to_contain_text("old_total")


def test_the_map_leads_from_parts_to_one_symbols_impact(visit, local, expect):
    page = visit(local)
    page.switch("4")
    boxes = page.get_by_role("group", name="Parts and their imports").get_by_role("button")
    expect(boxes).to_have_count(3)
    expect(page.locator(".canvas path:not(.minor)")).to_have_count(2)
    boxes.filter(has_text="orders/").press("Enter")
    expect(part(page, "Imports").get_by_role("button")).to_contain_text(["money/"])
    expect(part(page, "Imported by").get_by_role("button")).to_contain_text(["web/"])
    page.keyboard.press("ArrowRight")
    expect(boxes.filter(has_text="money/")).to_be_focused()
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Open").click()
    page.locator(".box", has_text="prices.py").dblclick()
    page.get_by_role("link", name="total", exact=True).click()

    expect(page.get_by_role("heading", level=1)).to_have_text("Impact of total")
    expect(page.locator(".box .title")).to_have_text(["total", "place", "checkout"])
    lefts = [box.bounding_box()["x"] for box in page.locator(".box").all()]
    assert lefts == sorted(set(lefts))
    expect(part(page, "Tests to run")).to_contain_text("tests/test_basket.py")

    page.visitor.refusals.add(404)
    page.get_by_label("Name").fill("chekout")
    page.get_by_label("Name").press("Enter")
    page.get_by_role("link", name="shop/web/views.py::checkout").click()
    expect(page.get_by_text("No dependents were found")).to_be_visible()


def test_search_asks_memory_and_the_code(visit, local, shop, expect):
    shop.remember("A basket holds at most fifty items")
    page = visit(local)
    page.keyboard.press("/")
    page.keyboard.type("basket\n")
    expect(part(page, "Facts").get_by_role("link")).to_contain_text(["A basket holds at most fifty items"])
    expect(page.locator(".hits mark").first).to_have_text(re.compile("basket", re.IGNORECASE))
    page.get_by_label("Documents").check()
    expect(page.get_by_text("Nothing was found.")).to_be_visible()


def test_a_published_graph_is_drawn_with_its_commit(visit, team, shop, repo, make_repo, monkeypatch, expect):
    monkeypatch.setenv("TENURE_TOKEN", team.token("shop"))
    monkeypatch.setenv("TENURE_URL", f"{team.url}/v1/bases/shop")
    shop.publish()
    team.call("shop", "remember", text="Totals moved", about=["old_total"], replacement="shop/money/prices.py::total")
    till = make_repo("till").write({"till.py": "from shop.orders.basket import place\ndef ring():\n    place([])\n"})
    team.call("till", "publish", graph=b64encode(packed(till)).decode())
    page = visit(team)
    for view, boxes in {"map": 3, "impact?name=place": 2}.items():
        page.go(f"shop/{view}")
        expect(page.locator(".box")).to_have_count(boxes)
        expect(page.locator("main")).to_contain_text(f"from commit {repo.git('rev-parse', 'HEAD')[:10]}")
    part(page, "Other repositories").get_by_role("link", name="till").click()
    expect(page.get_by_label("Base")).to_have_value("till")
    page.go("shop/migrations")
    expect(part(page, "Under way")).to_contain_text("1 use in 1 file")


def test_every_view_of_an_empty_base_says_what_to_do(visit, team, expect):
    page = visit(team, team.token("shop"))
    page.visitor.refusals.add(400)
    for view, words in {
        "inbox": "Nothing awaits a decision",
        "timeline": "Nothing is recorded yet",
        "migrations": "No migration is recorded",
        "map": "This base has no code graph",
        "impact": "This base has no code graph",
        "impact?name=total": "This base has no code graph",
        "search?q=anything": "Nothing was found.",
    }.items():
        page.go(f"shop/{view}")
        expect(page.get_by_text(words)).to_be_visible()


def test_a_failed_request_can_be_tried_again(visit, team, expect):
    page = visit(team, team.token("shop"))
    page.visitor.refusals.add("ERR_INTERNET_DISCONNECTED")
    page.context.set_offline(True)
    page.switch("2")
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    page.context.set_offline(False)
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_text("Nothing awaits a decision")).to_be_visible()


def test_no_view_overflows_a_narrow_window(visit, local, shop, history):
    long = shop.remember("x" * 400, topic="t" * 200, value="v" * 200, about=["old_total"], replacement="n" * 200)
    page = visit(local, viewport={"width": 320, "height": 640})
    for view in ("inbox", "timeline", f"fact?id={long.fact.id}", "migrations", "map", "impact?name=total"):
        page.go(f"local/{view}")
        page.locator("main .rows, main .fact").first.wait_for()
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, view


def test_the_theme_follows_the_system_until_one_is_chosen(visit, team, expect):
    page = visit(team, team.token("shop"), color_scheme="dark")
    expect(page.locator("html")).to_have_css("background-color", "rgb(19, 21, 23)")
    page.keyboard.press("?")
    page.get_by_label("Light").check()
    page.reload()
    expect(page.locator("html")).to_have_css("background-color", "rgb(248, 248, 246)")
