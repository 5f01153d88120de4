"""List and read the files of a working tree. Git decides what is ignored, in a folder that is no repository too."""

import os
import re
import stat
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import partial
from hashlib import sha1
from operator import attrgetter
from typing import NamedTuple

from tenure.model.errors import ProjectError
from tenure.model.graph import Skipped
from tenure.model.regex import regex
from tenure.repo import git
from tenure.repo.project import TENURE_FOLDER, Project, make_private_folder

MAX_FILE_BYTES = 2_000_000
_ALL_VENDORED = regex(rb"^(?:\xef\xbb\xbf)?\*(\.\w+)[ \t]+linguist-vendored\b", re.MULTILINE)

Status = tuple[int, int, int, int]
_STATUS = attrgetter("st_ctime_ns", "st_mtime_ns", "st_size", "st_ino")

INSTALLED = ("node_modules", "bower_components", "site-packages", ".venv", ".tox", ".nox", "__pycache__")
_NOT_WALKED = [f"--exclude={name}/" for name in (*INSTALLED, f"/{TENURE_FOLDER}")]
_VENDORED = regex(rf"(?:^|/)(?:{'|'.join(map(re.escape, INSTALLED))}|_?vendor|_?vendored|third_party|\.yarn)/")
_BUILT = regex(r"(?:^|/)(?:dist|\.next|\.nuxt|\.svelte-kit|htmlcov|build/lib)/|^build/")
SETTLED_NS = 2_000_000_000  # the coarsest clock of a common file system


class Listing(NamedTuple):
    paths: list[str]
    """The project's own files: tracked or not, but neither ignored, vendored nor generated."""
    left_out: list[Skipped]


def list_files(project: Project) -> Listing:
    """The files as git sees them now. Some may be links, or already deleted."""
    tagged = _ls_files(project, "-t", "--cached", "--others", *_NOT_WALKED, "--", f":(exclude){TENURE_FOLDER}")
    names = dict.fromkeys(line[2:] for line in tagged)
    untracked = {line[2:] for line in tagged if line[0] == "?"}
    generated, vendored, own = _marked(project, names)
    listing = Listing([], [])
    for path in names:
        if path in generated:
            reason = "generated, says .gitattributes"
        elif path not in own and (path in vendored or _VENDORED.search(path)):
            reason = "vendored"
        elif path in untracked and path not in own and _BUILT.search(path):
            reason = "build output"
        elif path[-1] == "/":
            reason = "another git repository"
        elif not _is_printable(path):
            path, reason = ascii(path)[1:-1], "its name is not printable UTF-8"
        else:
            listing.paths.append(path)
            continue
        listing.left_out.append(Skipped(path, reason))
    return listing


def ignored(project: Project) -> list[Skipped]:
    """The files and folders that `list_files` does not look into."""
    paths = _ls_files(project, "--others", "--ignored", "--directory", *_NOT_WALKED)
    own = f"{TENURE_FOLDER}/"
    return [Skipped(path, "ignored") for path in paths if not path.startswith(own) and _is_printable(path)]


def folders_among(project: Project, paths: Iterable[str]) -> list[Skipped]:
    """Git lists a submodule, or a link to a folder, as it does a file."""
    return [
        Skipped(f"{path}/", "a symbolic link" if os.path.islink(full) else "a submodule")
        for path in paths
        if os.path.isdir(full := f"{project.root}{os.sep}{path}")
    ]


def ignored_among(project: Project, folders: list[str]) -> set[str]:
    # With `./`, no name is read as pathspec magic.
    asked = "\0".join(f"./{folder}" for folder in folders).encode(errors="surrogateescape")
    if not folders:
        return set()
    done = git.attempt(project.root, *_location(project), "check-ignore", "-z", "--stdin", "--no-index", stdin=asked)
    return {path[2:] for path in _fields(done.stdout)}


def statuses(project: Project, paths: Iterable[str]) -> list[Status | None]:
    """None for a path that does not exist."""
    root = f"{project.root}{os.sep}"
    return status_of_each(os.lstat, [root + path for path in paths])


def status_of_each(look: Callable[[str], os.stat_result], paths: Sequence[str]) -> list[Status | None]:
    # Every read waits for this, so the loop is left to `map`, and taken up again after each path that is missing.
    found: list[Status | None] = []
    remaining = map(_STATUS, map(look, paths))
    while len(found) < len(paths):
        try:
            found.extend(remaining)
        except OSError:
            found.append(None)
    return found


def stamps(project: Project, paths: Iterable[str]) -> dict[str, str]:
    """For each path that exists, a text that changes when the file does.

    It is empty for a file so new that it could still change within the same tick of the clock.
    """
    listed, started = list(paths), time.time_ns()
    return stamps_from(project, listed, statuses(project, listed), started)


def stamps_from(project: Project, paths: Sequence[str], taken: Sequence[Status | None], at: int) -> dict[str, str]:
    """The stamps of statuses that were taken from this `time_ns` on."""
    settled, is_behind_link = at - SETTLED_NS, _link_finder(project)
    found = {}
    for path, status in zip(paths, taken, strict=True):
        if is_behind_link(path):
            found[path] = "behind a link"
        elif status:
            changed, modified, size, inode = status
            is_new = settled < max(changed, modified) < settled + 2 * SETTLED_NS
            found[path] = "" if is_new else f"{size} {modified} {changed} {inode}"
    return found


def read_file(project: Project, path: str) -> bytes:
    """The bytes of a regular file inside the project. The error's `problem` is a reason to skip it."""
    return reader(project)(path)


def reader(project: Project) -> Callable[[str], bytes]:
    """`read_file` for many files in a row, which looks at each folder once."""
    return partial(_read, project, _link_finder(project))


def _read(project: Project, is_behind_link: Callable[[str], bool], path: str) -> bytes:
    if not project.has_tree:
        raise ProjectError("not on the server")
    # A path may come from a fact, which anyone can have written.
    if os.path.isabs(path) or os.path.splitdrive(path)[0] or ".." in path.replace(os.sep, "/").split("/"):
        raise ProjectError("outside the project")
    full = os.path.join(project.root, path)
    try:
        status = os.lstat(full)
        if stat.S_ISLNK(status.st_mode) or is_behind_link(path):
            raise ProjectError("a symbolic link")
        if not stat.S_ISREG(status.st_mode):
            raise ProjectError("not a regular file")
        if status.st_size > MAX_FILE_BYTES:
            raise ProjectError(f"larger than {MAX_FILE_BYTES // 1_000_000} MB")
        with open(full, "rb", buffering=0) as file:
            return file.readall()
    except OSError as error:
        raise ProjectError(f"cannot be read: {error.strerror}") from error


def readable(project: Project, path: str) -> bytes | None:
    """A file's bytes, or None if it is a link, too large or gone."""
    try:
        return read_file(project, path)
    except ProjectError:
        return None


def read_text(project: Project, path: str) -> str:
    """As `read_file`, in whichever usual encoding the file was saved, with plain line ends."""
    text = decoded(read_file(project, path))
    if "\0" in text:
        raise ProjectError("binary")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def decoded(content: bytes) -> str:
    """A byte-order mark decides, then these encodings in order. Detectors that go by statistics misread valid UTF-8."""
    from bs4.dammit import UnicodeDammit

    # Given no text, or bytes that fit none of these, the library complains on standard error.
    return UnicodeDammit(content or b"\n", user_encodings=["utf-8", "windows-1252", "latin-1"]).unicode_markup or ""


def blob_id(content: bytes) -> str:
    """The id that git gives to this content."""
    return sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


def _is_printable(path: str) -> bool:
    return path.isprintable() or not any(letter < " " or "\ud800" <= letter <= "\udfff" for letter in path)


def _link_finder(project: Project) -> Callable[[str], bool]:
    """Tells whether a folder above a path is a link, asking about each folder once."""
    known = {"": False}
    root = f"{project.root}{os.sep}"

    def is_behind_link(path: str) -> bool:
        folder = path.rpartition("/")[0]
        if folder not in known:
            known[folder] = is_behind_link(folder) or os.path.islink(root + folder)
        return known[folder]

    return is_behind_link


def _marked(project: Project, paths: Collection[str]) -> tuple[set[str], set[str], set[str]]:
    """The paths that .gitattributes calls generated, those that it calls vendored, and those that it says are not."""
    stated = {}
    for path in paths:
        if path.endswith(".gitattributes"):
            with suppress(ProjectError):
                stated[path] = read_file(project, path)
    if not any(b"linguist-" in content for content in stated.values()):
        return set(), set(), set()
    generated, vendored, own = _attributes(project, paths)
    # Laravel's template calls `*.js` vendored, to keep a language out of the statistics. Its folder decides instead.
    suffixes = tuple(map(bytes.decode, _ALL_VENDORED.findall(stated.get(".gitattributes", b""))))
    if doubted := {f"{path}~" for path in vendored if path.endswith(suffixes)}:
        vendored -= {path[:-1] for path in doubted - _attributes(project, doubted)[1]}
    return generated, vendored, own


def _attributes(project: Project, paths: Collection[str]) -> tuple[set[str], set[str], set[str]]:
    generated, vendored, own = set[str](), set[str](), set[str]()
    asked = "\0".join(paths).encode(errors="surrogateescape")
    fields = _git(project, "check-attr", "-z", "--stdin", "linguist-generated", "linguist-vendored", stdin=asked)
    for path, attribute, value in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
        if value in ("set", "true"):
            (vendored if attribute == "linguist-vendored" else generated).add(path)
        elif value in ("unset", "false"):
            own.add(path)
    return generated, vendored, own


def _ls_files(project: Project, *arguments: str) -> list[str]:
    return _git(project, "ls-files", "-z", "--exclude-standard", *arguments)


def _git(project: Project, *arguments: str, stdin: bytes = b"") -> list[str]:
    return _fields(git.run(project.root, *_location(project), *arguments, stdin=stdin))


def _fields(output: bytes) -> list[str]:
    return output.decode(errors="surrogateescape").split("\0")[:-1]


def _location(project: Project) -> list[str]:
    """Outside a repository, git is lent an empty one."""
    if project.git_dir is not None:
        return []
    empty = make_private_folder(project.tree_cache) / "empty.git"
    if not (empty / "HEAD").exists():
        git.attempt(project.root, "init", "--quiet", "--bare", "--template=", str(empty))
    return [f"--git-dir={empty}", "--work-tree=."]
