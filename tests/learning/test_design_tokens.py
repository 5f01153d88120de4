import json

import pytest

from tenure import Tenure
from tenure.learning.tokens.values import canonical

THEME = """
@layer base {
  :root {
    /* --commented: #123456; */
    --brand: #0AF;
    --link: var(--brand);
    --primary: 0 100% 50%;
    --text: #ffffff;
    --surface: #fff;
    --space-4: 16px;
    --font-size-lg: 20px;
    --header-height: 64px;
    --duration-fast: .15s;
    --shadow-card: 0 1px 2px rgba(0, 0, 0, 0.2)
  }
  .dark { --brand: #004466; }
}
@media (prefers-color-scheme: dark) { :root { --night: #010203; } }
.card { --own: #abcdef; }
"""
TOKENS = {
    "color": {
        "$type": "color",
        "red": {"$value": {"colorSpace": "srgb", "components": [1, 0, 0.2]}, "$description": "For errors"},
        "danger": {"$value": "{color.red}"},
        "pointer": {"$ref": "#/color/red"},
        "accent": {"$root": {"$value": "#00ff00"}},
        "old": {"$value": "#101010", "$deprecated": "Use color.red."},
        "loop": {"$value": "{color.loop}"},
    },
    "spacing": {"md": {"$type": "dimension", "$value": {"value": 1.5, "unit": "rem"}}},
}


def stated(repo):
    texts = (fact["text"] for fact in Tenure(repo.root).export_facts())
    return dict(text[17:-1].split(" stands for ") for text in texts if " stands for " in text)


def flagged(repo, files):
    repo.write(files)
    found = [each for each in Tenure(repo.root).check().findings if each.rule == "hard-coded-value"]
    return [
        (
            each.line,
            each.message.split(" has a")[0].strip('"'),
            each.message.split("Use ")[1].split(". ")[0].rstrip("."),
        )
        for each in found
    ]


@pytest.mark.parametrize("saved", [lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_only_the_properties_of_the_whole_page_are_tokens(repo, saved):
    repo.write({"src/theme.css": saved(THEME).encode()}).commit()
    tokens = stated(repo)
    assert tokens["var(--link)"] == tokens["var(--brand)"] == "#0AF"
    assert tokens["hsl(var(--primary))"] == "hsl(0 100% 50%)"
    assert len(tokens) == 10


def test_a_w3c_file_is_read_with_its_aliases_and_groups(repo):
    repo.write({"design/base.tokens.json": json.dumps(TOKENS, indent=2)}).commit()
    red = dict.fromkeys(["color.red", "color.danger", "color.pointer"], "#ff0033")
    assert stated(repo) == red | {"color.accent": "#00ff00", "spacing.md": "1.5rem"}
    listed = Tenure(repo.root).recall().facts
    assert sorted(fact.kind for fact in listed) == ["convention", "deprecation"]


def test_a_broken_token_file_is_named(repo):
    repo.write({"tokens.json": '{"a": {"$value": "#fff"},,}'}).commit()
    warnings = []
    assert Tenure(repo.root, warn=warnings.append).recall().facts == []
    assert "tokens.json" in warnings[0] and "line 1" in warnings[0]


def test_a_size_is_read_as_people_type_it_or_else_named(repo):
    sizes = {"a": {"value": "16", "unit": " PX"}, "b": {"value": None, "unit": "px"}}
    repo.write({"Tokens.JSON": json.dumps({name: {"$value": value} for name, value in sizes.items()})})
    warnings = []
    texts = [fact["text"] for fact in Tenure(repo.root, warn=warnings.append).export_facts()]
    assert "The design token a stands for 16px." in texts
    assert "token b in Tokens.JSON" in warnings[0]


def test_check_flags_new_values_in_the_properties_that_their_tokens_are_for(repo):
    repo.write({"src/theme.css": THEME, "src/old.css": "a { color: #0af }\n"}).commit()
    sheet = """
        #fff:hover #0af { color: rgb(0 170 255); }
        a { padding: 0 16px; font-size: 16px; height: 64px; }
        b { color: #fff; background: #FFF; }
        i { transition: opacity 150ms; box-shadow: 0 1px 2px rgba(0,0,0,.2); }
        /* u { color: #0af } */ u { color: var(--brand, #0af); border-color: #f00; }
        @media (min-width: 16px) { s { color: #123456; } }
    """
    assert sorted(flagged(repo, {"src/new.css": sheet})) == [
        (1, "rgb(0 170 255)", "var(--link)"),
        (2, "16px", "var(--space-4)"),
        (3, "#FFF", "var(--surface)"),
        (3, "#fff", "var(--text)"),
        (4, "0 1px 2px rgba(0,0,0,.2)", "var(--shadow-card)"),
        (4, "150ms", "var(--duration-fast)"),
        (5, "#f00", "hsl(var(--primary))"),
    ]


def test_in_a_component_an_anchor_or_a_comment_is_no_colour(repo):
    repo.write({"src/theme.css": THEME}).commit()
    component = """
        // was #0af
        export const A = () => <a href="#0af" style={{ fontSize: "20px", width: "20px" }}>See #0af</a>;
        export const B = () => <svg fill="#00aaff" className="bg-[#f00]" />;
    """
    assert [each[:2] for each in sorted(flagged(repo, {"src/a.tsx": component}))] == [
        (2, "20px"),
        (3, "#00aaff"),
        (3, "#f00"),
    ]


def test_where_two_packages_have_tokens_each_keeps_to_its_own(repo):
    for name, colour in (("shop", "#111111"), ("admin", "#222222")):
        repo.write({f"{name}/package.json": "{}", f"{name}/theme.css": f":root {{ --{name}: {colour} }}"})
    repo.commit()
    assert flagged(repo, {"shop/a.css": "a { color: #111; background: #222 }"}) == [(1, "#111", "var(--shop)")]


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("#0af", "rgba(0, 170, 255, 1)", True),
        ("#ff000080", "hsl(0deg 100% 50% / 50%)", True),
        ("#ff0000", "rgba(255, 0, 0, .5)", False),
        ("0.50rem", ".5rem", True),
        ("1rem", "16px", False),
    ],
)
def test_spellings_of_one_value_are_equal(one, other, is_same):
    assert (canonical(one) == canonical(other)) is is_same


def test_a_token_dates_from_the_commit_that_gave_it_its_value(repo):
    first = repo.write({"src/theme.css": ":root {\n--brand: #0a66c2;\n--ink: #111111;\n}\n"}).commit()
    second = repo.write({"src/theme.css": ":root {\n  --brand: #0a66c2;\n  --ink: #222222;\n}\n"}).commit()
    facts = [fact for fact in Tenure(repo.root).export_facts().records if "stands for" in fact.text]
    assert {fact.text.split()[3]: fact.evidence[0].ref for fact in facts} == {
        "var(--brand)": first,
        "var(--ink)": second,
    }


def test_a_copy_of_a_library_defines_no_tokens(repo):
    banner = "/*!\n * Kit v4.3.1 (https://example.com/)\n * Licensed under MIT\n */"
    repo.write({"static/kit.css": banner + THEME, "static/plugins/picker/picker.css": THEME}).commit()
    assert "design tokens" not in Tenure(repo.root).brief().text
    repo.write({"static/site.css": THEME}).commit()
    assert "design tokens in static/site.css" in Tenure(repo.root).brief().text
