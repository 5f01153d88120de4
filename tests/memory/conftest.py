import pytest

from tenure.operations.catalog import load
from tenure.operations.execute import execute
from tenure.operations.parameters import parameters_of
from tenure.operations.workspace import Workspace
from tenure.repo.project import find_project


class User:
    """Runs operations in one folder: `user.snapshot_create("x")` is `tenure snapshot create x`."""

    def __init__(self, root):
        self.root = root
        self.warnings = []
        self.confirms = None

    def __getattr__(self, name):
        operation = load(name.rstrip("_").replace("_", " "))

        def call(*positional, **arguments):
            arguments |= dict(zip((each.name for each in parameters_of(operation)), positional, strict=False))
            workspace = Workspace(find_project(self.root), warn=self.warnings.append, confirm=self.confirms)
            return execute(operation, workspace, arguments)

        return call

    def init(self):
        (self.root / ".tenure").mkdir(exist_ok=True)
        (self.root / ".tenure/config.toml").touch()
        return self

    def set(self, topic, value, **arguments):
        """Give a topic a value, and return the fact."""
        return self.remember(f"{topic} is {value}", topic=topic, value=value, **arguments).fact

    def values(self, topic, **arguments):
        return [(fact.value, fact.status) for fact in self.recall(topic=topic, **arguments).facts]

    def texts(self, query=None, **arguments):
        return [fact.text for fact in self.recall(query, **arguments).facts]

    def file(self, fact):
        return self.root / f".tenure/memory/{fact.id}.json"


@pytest.fixture
def user_in():
    return User


@pytest.fixture
def user(repo):
    """In a git repository, before `init`."""
    return User(repo.root)


@pytest.fixture
def team(repo):
    """In a git repository, after `init` was committed."""
    user = User(repo.root).init()
    repo.commit()
    return user


@pytest.fixture
def checkout(repo):
    """Make a clone or a worktree of `repo`, and give it with a user of its own."""

    def checkout(name, *, worktree=False):
        root = repo.root.parent / name
        if worktree:
            repo.git("worktree", "add", "--quiet", "-B", name, str(root))
        else:
            repo.git("clone", "--quiet", ".", str(root))
        other = object.__new__(type(repo))
        other.root = root
        return other, User(root)

    return checkout
