import pytest

from tenure import Tenure


class Story:
    """A repository that is told one dated commit at a time."""

    def __init__(self, repo, monkeypatch):
        self.repo, self.tenure, self._monkeypatch = repo, Tenure(repo.root), monkeypatch

    def commit(self, day, files, message="Change"):
        for role in ("AUTHOR", "COMMITTER"):
            self._monkeypatch.setenv(f"GIT_{role}_DATE", f"{day}T12:00:00Z")
        return self.repo.write(files).commit(message)

    def facts(self, **question):
        assert self.tenure.learn().gaps == []
        return self.tenure.recall(limit=100, **question).facts

    def deprecations(self):
        """By the old thing, proposed ones too."""
        return {fact.about[0]: fact for fact in self.facts(query="deprecations") if fact.kind == "deprecation"}

    def pattern(self, topic):
        [fact] = self.facts(topic=topic)
        return fact


@pytest.fixture
def story(repo, monkeypatch):
    return Story(repo, monkeypatch)
