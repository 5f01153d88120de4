from tenure.languages.manifests import read_manifests

OLD, NEW = "github.com/sirupsen/logrus", "go.uber.org/zap"


def needs(*modules):
    return {"go.mod": "module github.com/Acme/shop\n\n" + "".join(f"require {each} v1.0.0\n" for each in modules)}


def logging(module, *names):
    code = f'package shop\n\nimport (\n\t"fmt"\n\n\tlog "{module}"\n)\n\nfunc %s() {{ log.New(fmt.Sprint()) }}\n'
    return {f"{name}.go": code % name for name in names}


def test_a_swap_of_modules_is_learned_and_a_return_is_caught(story):
    story.commit("2022-01-01", needs(OLD) | logging(OLD, *"abc"))
    story.commit("2023-01-01", needs(NEW) | logging(NEW, *"abc"))
    assert {old: fact.replacement for old, fact in story.deprecations().items()} == {OLD: NEW}
    story.repo.write(needs(NEW, OLD) | logging(f"{OLD}/hooks", "d"))
    assert {(each.path, each.line) for each in story.tenure.check().findings} >= {("go.mod", 4), ("d.go", 6)}


def test_the_logger_is_the_package_that_is_imported_and_not_its_parent(story):
    story.commit("2022-01-01", needs() | logging("log/slog", *"abcdef"))
    assert story.pattern("logging").value == "log/slog"


def test_a_workspace_names_its_modules_in_its_commands():
    files = {"go.work": b"use (\n\t./api\n\tcli\n)\n", "cli/go.mod": b"module cli\n", "cli/cmd/run/main.go": b""}
    work, cli = read_manifests(files, files.get)
    assert work.commands[0].line == "go test ./api/... ./cli/..."
    assert cli.entry_points == (("run", "cli/cmd/run/main.go"),)
