"""Make the vectors that search and recall lack."""

from dataclasses import dataclass

from tenure.model.nouns import counted
from tenure.operations.declare import operation, option
from tenure.operations.workspace import Workspace

_LONGEST_ON_A_SERVER = 30


@dataclass(frozen=True)
class EmbedRequest:
    """Make the vectors by which search and recall find things by meaning. It downloads the model if that is needed.

    Facts come first, then source code, documents, sessions, history and tests. Vectors are kept by content and saved as
    they are made, so it can be stopped at any time, and the next run goes on from there. A request to a server
    downloads nothing, and stops after 30 seconds.
    """

    seconds: float | None = option("Stop embedding after this long.", metavar="N")


@dataclass(frozen=True)
class EmbedResult:
    model: str | None
    """None if embeddings are switched off."""
    embedded: int = 0
    """The passages and facts that were given a vector."""
    pending: int = 0
    total: int = 0

    def render(self) -> str:
        if not self.model:
            return "Embeddings are switched off, so search goes by keyword."
        done = f"Embedded {counted(self.embedded, 'passage')} with {self.model}." if self.embedded else ""
        if self.pending:
            return f"{done} {self.pending:,} of {self.total:,} remain: `tenure embed` goes on from here.".lstrip()
        return f"{done} Nothing is left to embed.".lstrip()


@operation("embed", EmbedRequest, effect="writes", reach="everywhere", role="admin")
def embed(workspace: Workspace, request: EmbedRequest) -> EmbedResult:
    from tenure.operations.embedding import work_off
    from tenure.search.meaning import all_threads

    seconds = request.seconds
    if workspace.project.is_served:
        seconds = _LONGEST_ON_A_SERVER if seconds is None else min(seconds, _LONGEST_ON_A_SERVER)
    return work_off(workspace, all_threads(), seconds)
