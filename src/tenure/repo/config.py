"""The project's settings in `.tenure/config.toml`."""

import os
from typing import Any

from tenure.model.errors import ProjectError
from tenure.repo.project import TENURE_FOLDER, Project

CONFIG = f"{TENURE_FOLDER}/config.toml"
LARGEST_CONFIG = 100_000
FOLLOWS = "follows.json"
URL_VARIABLE, TOKEN_VARIABLE = "TENURE_URL", "TENURE_TOKEN"


def is_initialised(project: Project) -> bool:
    return os.path.isfile(project.root / CONFIG)


def may_follow(project: Project) -> bool:
    """A quick first test, so that a project which follows no base imports nothing for it."""
    is_named = URL_VARIABLE in os.environ or TOKEN_VARIABLE in os.environ
    return not project.is_served and (is_named or os.path.exists(project.clone_folder / FOLLOWS))


def read_config(project: Project) -> dict[str, Any]:
    """The settings, or none before `init`."""
    if not is_initialised(project):
        return {}
    import tomllib

    with project.inside(CONFIG).open("rb") as file:
        content = file.read(LARGEST_CONFIG + 1)
    if len(content) > LARGEST_CONFIG:
        raise ProjectError(f"{CONFIG} is larger than the limit of {LARGEST_CONFIG:,} bytes.", "Shorten it.")
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise ProjectError(f"{CONFIG} is not UTF-8 text.", "Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise ProjectError(f"{CONFIG} is not valid TOML: {error}.", "Mend it, then try again.") from None


def read_aliases(project: Project) -> dict[str, list[str]]:
    """Each name with the other names that mean the same."""
    table = read_config(project).get("aliases", {})
    if isinstance(table, dict):
        aliases = {name: others if isinstance(others, list) else [others] for name, others in table.items()}
        if all(isinstance(each, str) and each.strip() for name, others in aliases.items() for each in (name, *others)):
            return aliases
    raise ProjectError(
        f"[aliases] in {CONFIG} must give each name a list of other names.",
        'Write, for example: postgresql = ["pg"]. Quote a name that has a dot in it.',
    )
