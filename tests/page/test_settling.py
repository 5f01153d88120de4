import pytest


@pytest.fixture
def waiting(shop, repo, plant):
    """One of each thing that awaits a decision."""
    plant(
        {"id": "k00000000001", "text": "Page by offset", "topic": "paging", "value": "offset"},
        {"id": "k00000000002", "text": "Page by cursor", "topic": "paging", "value": "cursor"},
        {"id": "k00000000003", "text": "Prefer small commits", "proposed": True},
    )
    shop.remember("Use requests", topic="http.client", value="requests", since="2020-01-01")
    shop.remember("Mock with responses", topic="mocks", value="responses", depends_on=["http.client"])
    shop.remember("Use httpx", topic="http.client", value="httpx")
    shop.remember("The rate is a percentage", about=["rate"])
    repo.write({"shop/money/tax.py": "def rate():\n    return 0.2\n"})


def statuses(shop):
    return {fact.text: fact.status for fact in shop.timeline(history=True, origins=["remembered"]).facts}


def test_the_inbox_is_settled_by_keyboard_alone(visit, local, shop, waiting, expect):
    page = visit(local)
    focused, said = page.locator(":focus"), page.locator(".toast")
    expect(page.get_by_role("link", name="Inbox")).to_have_text("Inbox5")
    page.switch("2")
    expect(focused).to_have_text("Inbox")
    page.keyboard.press("x")  # No fact has the focus, so this does nothing.
    for key in "jjk":
        page.keyboard.press(key)
    winner = focused.inner_text()
    loser = {"Page by offset": "Page by cursor", "Page by cursor": "Page by offset"}[winner]
    page.keyboard.press("c")
    expect(said).to_contain_text(f"Confirmed “{winner}” That changed 1 other fact.")
    expect(focused).to_have_text("Mock with responses")
    page.keyboard.press("r")
    expect(said).to_contain_text("Retired")
    expect(focused).to_have_text("The rate is a percentage")
    page.keyboard.press("Tab")
    expect(focused).to_have_accessible_name("Confirm")
    expect(focused).to_have_accessible_description("The rate is a percentage")
    page.keyboard.press("Enter")
    expect(said).to_contain_text("Confirmed “The rate")
    expect(focused).to_have_text("Prefer small commits")
    page.keyboard.press("x")
    expect(page.get_by_text("Nothing awaits a decision")).to_be_visible()
    expect(page.get_by_role("link", name="Inbox", exact=True)).to_be_visible()
    assert statuses(shop) == {
        winner: "current",
        loser: "superseded",
        "Mock with responses": "retired",
        "The rate is a percentage": "current",
        "Prefer small commits": "retracted",
        "Use requests": "superseded",
        "Use httpx": "current",
    }


def test_undo_brings_each_fact_back_to_the_inbox(visit, local, shop, waiting, expect):
    before = statuses(shop)
    page = visit(local)
    page.switch("2")
    for text, key in [("Page by cursor", "c"), ("The rate is a percentage", "r"), ("Prefer small commits", "x")]:
        link = page.get_by_role("link", name=text)
        link.press(key)
        expect(page.locator(".toast")).to_contain_text(f"“{text}”")
        expect(link).to_have_count(0)
        page.keyboard.press("u")
        expect(page.locator(".toast")).to_contain_text(f"is {before[text]} again")
        expect(link).to_be_focused()
        assert statuses(shop) == before


def test_keys_do_not_act_when_held_typed_or_switched_off(visit, local, shop, waiting, expect):
    before = statuses(shop)
    page = visit(local)
    writes = []
    page.on(
        "request", lambda request: request.url.endswith(("confirm", "retire", "retract")) and writes.append(request)
    )
    page.go("local/fact?id=k00000000001")
    page.get_by_label("Reason").press_sequentially("crx")
    page.get_by_role("link", name="Page by cursor").press("x")  # a rival, in the list of another fact
    page.get_by_label("Reason").focus()
    page.keyboard.down("x")
    page.keyboard.press("Escape")
    page.keyboard.down("x")
    page.keyboard.up("x")
    page.keyboard.press("?")
    page.get_by_label("Single-key shortcuts").uncheck()
    page.keyboard.press("Escape")
    page.keyboard.press("x")
    assert writes == []
    assert statuses(shop) == before

    page.get_by_label("Reason").fill("Never built")
    page.get_by_role("button", name="Retract").click()
    expect(page.locator(".reason")).to_contain_text("Never built")
    page.get_by_role("button", name="Undo the retract").click()
    expect(page.locator(".fact > .meta .badge")).to_have_text("contested")


def test_twin_topics_are_merged_and_parted(visit, team, expect):
    team.call("shop", "remember", text="Use httpx", topic="http.client", value="httpx")
    team.call("shop", "remember", text="Use aiohttp", topic="http.library", value="aiohttp")
    page = visit(team)
    page.switch("2")
    page.get_by_role("button", name="Keep http.client").click()
    expect(page.locator(".toast")).to_contain_text("Merged http.library into http.client.")
    assert team.call("shop", "timeline")["total"] == 1
    page.keyboard.press("u")
    expect(page.locator(".toast")).to_contain_text("stay apart")
    assert team.call("shop", "timeline")["total"] == 2


def test_a_decision_that_comes_too_late_is_explained(visit, local, shop, waiting, expect):
    page = visit(local)
    page.visitor.refusals.add(400)
    page.switch("2")
    link = page.get_by_role("link", name="Page by offset")
    shop.confirm("k00000000002")
    link.press("c")
    expect(page.locator(".toast.wrong")).to_contain_text("superseded")
    expect(link).to_have_count(0)


def test_a_token_that_only_reads_sees_no_button_that_writes(visit, local, shop, waiting, expect):
    shop.retire("k00000000003")
    page = visit(local, local.new_token(bases=["local"], role="read").token)
    expect(page.get_by_text("Read only")).to_be_visible()
    for view, words in {"inbox": "Page by offset", "fact?id=k00000000003": "Prefer small commits"}.items():
        page.go(f"local/{view}")
        expect(page.locator("main")).to_contain_text(words)
        expect(page.locator("main").get_by_role("button")).to_have_count(0)


def test_a_long_inbox_is_fetched_as_it_is_opened_and_stays_open(visit, local, plant, expect):
    plant(*({"id": f"k{n:011}", "text": f"Rule {n}", "proposed": True} for n in range(130)))
    page = visit(local)
    expect(page.get_by_role("link", name="Inbox")).to_have_text("Inbox130")
    with page.expect_response("**/review") as first:
        page.switch("2")
    assert len(first.value.json()["facts"]) == 100
    for left in (105, 5):
        page.get_by_text(f"Show more ({left} left)").click()
    links = page.locator(".inbox .says")
    expect(links).to_have_count(130)
    assert len(set(links.all_inner_texts())) == 130
    links.last.press("x")
    expect(links).to_have_count(129)
