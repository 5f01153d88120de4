import pytest

SIDES = {
    "src/Cart.java": "class Cart {\n  int oldTotal() { return 1; }\n  void price() {\n    %soldTotal();\n  }\n}\n",
    "src/lib.rs": "fn oldTotal() {}\n\nfn price() {\n    %soldTotal();\n}\n",
    "src/Cart.kt": "fun oldTotal() {}\n\nfun price() {\n    %soldTotal()\n}\n",
    "src/cart.go": "package cart\nfunc oldTotal() {}\nfunc price() {\n    %soldTotal()\n}\n",
    "src/cart.swift": "func oldTotal() {}\n\nfunc price() {\n    %soldTotal()\n}\n",
}


@pytest.mark.parametrize("comment", ["// %s", "/* %s */"])
@pytest.mark.parametrize("path", SIDES)
def test_a_use_that_is_uncommented_is_new(project, path, comment):
    after = SIDES[path] % ""
    use = after.split("\n")[3].strip()
    project.repo.write({path: after.replace(f"    {use}", f"    {comment % use}")}).commit()
    project.remember("oldTotal is deprecated", kind="deprecation", about=["oldTotal"])
    assert project.found({path: after}) == [f"{path}:4 error deprecated"]


@pytest.mark.parametrize(
    ("path", "pattern", "text", "reported"),
    [
        ("a.ts", "old()", "class A {\n  #a = old(); // tenure: allow\n  b = old();\n}\n", 3),
        ("a.ts", "old()", "class A {\n  // tenure: allow\n  #a = old();\n  b = old();\n}\n", 4),
        ("a.py", "old()", "# tenure: allow\n#for now\nold()\nold()\n", 4),
        ("a.rs", "old()", "// tenure: allow\n#[inline]\nfn a() { old(); }\nfn b() { old(); }\n", 4),
    ],
)
def test_code_that_starts_like_a_comment_can_be_allowed(project, path, pattern, text, reported):
    project.repo.commit()
    project.remember("A ban", pattern=pattern)
    assert project.found({path: text}) == [f"{path}:{reported} error banned-pattern"]
