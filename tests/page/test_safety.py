import json
import subprocess
import sys
from contextlib import closing

from local_servers import Server

MARKUP = "<img src=/caught onerror=alert(1)><b>`</code><i>`"


def test_markup_in_every_stored_field_stays_text(visit, local, shop, repo, plant, expect):
    links = ["javascript:alert(1)", "data:text/html,<b>", "//example.com/x", "file:///x", "https://example.com/<b>"]
    fields = ("text", "why", "quote", "pattern", "value", "replacement", "topic")
    fact = {name: f"{name} {MARKUP}" for name in fields} | {
        "kind": "deprecation",
        "about": [f"about {MARKUP}", "old_total"],
        "scope": [f"scope{MARKUP}"],
        "rules": [{"then": f"then {MARKUP}", "when": f"when {MARKUP}"}],
        "depends_on": [f"premise {MARKUP}"],
        "evidence": [{"type": "url", "ref": ref} for ref in links]
        + [{"type": type, "ref": f"{type} {MARKUP}"} for type in ("commit", "pr", "ticket", "file", "session")],
    }
    plant(fact | {"id": "k00000000001"}, fact | {"id": "k00000000002", "proposed": True})
    shop.confirm("k00000000001", why=f"decision {MARKUP}")
    # Windows allows no angle brackets in a file's name.
    folder = "shop/&lt;b&gt;" if sys.platform == "win32" else "shop/<b onclick=alert(1)>"
    source = f'from shop.money.prices import total\n\ndef caught(x="{MARKUP}"):\n    "{MARKUP}"\n    return total(x)\n'
    repo.write({f"{folder}/odd.py": source, "README.md": f"# Caught {MARKUP}\n\ncaught {MARKUP}\n"})
    repo.commit(f"Caught {MARKUP}\n\nBecause {MARKUP}")
    page = visit(local, local.new_token(bases=["local"], role="write", name=f"name {MARKUP}").token)
    page.visitor.refusals.add(404)
    main, tag = page.locator("main"), "<img src=/caught onerror=alert(1)>"

    for view, shown in {
        "inbox": [f"quote {tag}"],
        "timeline?history=1": [f"text {tag}", f"value {tag}", f"scope{tag}"],
        "migrations": [f"about {tag}", f"replacement {tag}"],
        "map": [folder.removeprefix("shop/")],
        f"map?path={folder.replace('&', '%26')}/odd.py": [tag],
        "impact?name=total": [folder],
        "search?q=caught": [f"Caught {tag}"],
        f"impact?name={MARKUP}": ["Nothing has this name"],
        "fact?id=k00000000001": [f"{name} {tag}" for name in (*fields[:-1], "then", "when", "ticket", "decision")],
    }.items():
        page.go(f"local/{view}")
        for text in shown:
            expect(main).to_contain_text(text)
        expect(page.locator("b, i, [onerror], [onclick], img:not(.brand img)")).to_have_count(0)

    outside = page.locator("a:not([href^='#/'])")
    expect(outside).to_have_attribute("href", "https://example.com/%3Cb%3E")
    expect(outside).to_have_attribute("rel", "noopener noreferrer")


def test_the_browser_itself_refuses_markup_and_inline_script(visit, team):
    page = visit(team, team.token("shop"))
    page.visitor.refusals |= {"TrustedHTML", "TrustedScript"}
    for attempt in ("document.body.innerHTML = '<b>'", "document.createElement('script').text = '1'"):
        assert page.evaluate(f"() => {{ try {{ {attempt} }} catch (error) {{ return error.name }} }}") == "TypeError"


def test_another_site_can_neither_frame_nor_call_it(visit, team, expect):
    token = team.token("shop")
    page = visit(team, token)
    assert page.context.cookies() == []
    with closing(Server()) as other:
        other.answer = lambda request: (200, {"Content-Type": "text/html"}, f'<iframe src="{team.url}/">'.encode())
        page.visitor.origins.append(other.url)
        page.visitor.refusals |= {"frame-ancestors", "CORS", "net::ERR_", 401, 403}
        stranger = page.context.new_page()
        stranger.goto(other.url)
        [frame] = stranger.main_frame.child_frames
        assert frame.url.startswith("chrome-error:")

        attempt = "([url, options]) => fetch(url, options).then((reply) => reply.type, () => 'blocked')"
        url, write = f"{team.url}/v1/bases/shop/remember", {"method": "POST", "body": json.dumps({"text": "Planted"})}
        assert stranger.evaluate(attempt, [url, write | {"mode": "no-cors", "credentials": "include"}]) != "cors"
        # Even with the token, which it has no way to get.
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        assert stranger.evaluate(attempt, [url, write | {"headers": headers}]) == "blocked"
        # The same request does work from the page's own origin.
        assert team.call("shop", "timeline")["total"] == 0
        assert page.evaluate(attempt, [url, write | {"headers": headers}]) == "basic"
        assert team.call("shop", "timeline")["total"] == 1


def test_the_link_of_tenure_ui_signs_in_once_and_leaves_the_address_bar(visit, shop, expect):
    shop.remember("I like tabs", personal=True)
    command = [sys.executable, "-m", "tenure", "-C", shop.root, "ui", "--no-browser", "--json"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as process:
        try:
            link = json.loads(process.stdout.readline())["url"]
            running = type("Running", (), {"url": link.partition("/#")[0]})
            page = visit(running, None)
            page.goto(link)
            expect(page.get_by_role("link", name="I like tabs")).to_be_visible()
            assert page.url == f"{running.url}/#/local/timeline"

            tab = page.context.new_page()
            tab.goto(f"{running.url}/#/local/inbox")
            expect(tab.get_by_role("heading", level=1)).to_have_text("Inbox")

            late = visit(running, None)
            late.visitor.refusals.add(401)
            late.goto(link)
            expect(late.get_by_role("alert")).to_contain_text("This link has been used")
        finally:
            process.terminate()


def test_a_server_asks_for_a_token_and_offers_its_bases(visit, team, expect):
    for base in ("shop", "billing", "secret"):
        team.call(base, "remember", text=f"A fact of {base}")
    made = team.new_token(bases=["shop"], role="write", also_read=["billing"])
    page = visit(team, None)
    page.visitor.refusals.add(401)
    page.goto(f"{team.url}/#/shop/timeline?q=fact")
    page.get_by_label("Token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_be_visible()
    page.keyboard.type(f" {made.token} \n")
    expect(page.get_by_role("link", name="A fact of shop")).to_be_visible()
    expect(page.get_by_label("Base").locator("option")).to_have_text(["billing", "shop"])
    page.get_by_label("Base").select_option("billing")
    expect(page.get_by_role("link", name="A fact of billing")).to_be_visible()
    expect(page.get_by_text("Read only")).to_be_visible()
    assert made.token not in page.evaluate("location.href + JSON.stringify(localStorage) + document.cookie")

    assert team.request("DELETE", f"/v1/tokens/{made.id}", team.operator).status_code == 200
    page.get_by_role("link", name="Migrations").click()
    expect(page.get_by_label("Token")).to_be_focused()


def test_signing_out_reaches_every_tab(visit, team, expect):
    page = visit(team, team.token("shop"))
    tab = page.context.new_page()
    tab.goto(team.url)
    tab.get_by_role("button", name="Settings and keys").click()
    tab.get_by_role("button", name="Sign out").click()
    for each in (tab, page):
        expect(each.get_by_label("Token")).to_be_visible()
