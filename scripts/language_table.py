"""Write the table in docs/languages.md from what each language declares."""

from pathlib import Path

from tenure.languages import LANGUAGES
from tenure.languages.language import Language

PAGE = Path(__file__).resolve().parent.parent / "docs" / "languages.md"
START = "<!-- `make reference` generates this table from each language's `Support`. -->\n"
END = "<!-- The end of the generated table. -->\n"
HEADING = ("Language", "Files", "Level", "Routes and tables", "Also reads", "Blind spots")


def page() -> str:
    written = PAGE.read_text(encoding="utf-8")
    rows = [_line(HEADING), "|---" * len(HEADING) + "|", *(_line(_cells(language)) for language in LANGUAGES)]
    return "\n".join([written.partition(START)[0] + START, *rows, "", END + written.rpartition(END)[2]])


def _cells(language: Language) -> tuple[str, ...]:
    support = language.support
    if support is None:
        raise SystemExit(f"The language {language.name} declares no `support`.")
    extras = {"deprecations": language.read_markers, "manifests": language.read_manifest, "migrations": language.usage}
    return (
        support.title,
        " ".join(f"`{suffix}`" for suffix in language.suffixes),
        support.level,
        ", ".join(support.frameworks),
        ", ".join(name for name, reader in extras.items() if reader),
        "; ".join(support.blind_spots),
    )


def _line(cells: tuple[str, ...]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
