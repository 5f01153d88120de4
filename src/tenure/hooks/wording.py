"""A thread as text for a model. What was said is quoted: it is a record, and no one's word now."""

from collections.abc import Sequence

from tenure.briefing.budget import Section, fit
from tenure.model.facts import plain, quoted
from tenure.model.tokens import CHARACTERS_PER_TOKEN
from tenure.sessions.threads import Thread

_MORE = "+{} more"
_FILES_IN_A_LINE = 5


def thread_text(heading: str, thread: Thread, room: int, *, is_brief: bool) -> str:
    """As much as fits in `room` bytes. A thread that is only offered to a new session is kept brief."""

    def section(title: str, texts: Sequence[str], weight: float, most: int, width: int = 400) -> Section:
        shown = texts[: -(-most // 4) if is_brief else most]
        return Section(title, [f"- {quoted(text, width)}" for text in shown], weight, _MORE, len(texts) - len(shown))

    def files(title: str, paths: Sequence[str], weight: float, most: int) -> Section:
        names = [plain(path) for path in paths[:most]]
        lines = [", ".join(names[at : at + _FILES_IN_A_LINE]) for at in range(0, len(names), _FILES_IN_A_LINE)]
        return Section(title, lines, weight)

    goal = [f"Goal: {quoted(thread.goal, 600 if is_brief else 1500)}"] if thread.goal else []
    said = " ".join([thread.goal[:600], *(text[:300] for text in thread.requests[:1])])
    sections = [
        Section("", [heading, *goal], 100),
        section("The user's instructions:", [text for text in thread.instructions if text not in said], 6, 45),
        section("Notes:", thread.notes, 8, 90, 1000),
        section("Findings:", [text for text in thread.findings if text not in said], 6, 24),
        section("Later requests, the latest first:", thread.requests, 3, 6, 300),
        files("Files changed, the latest first:", thread.changed, 3, 15 if is_brief else 40),
        files("Files read:", thread.read, 1, 0 if is_brief else 15),
        section("Commands that failed when last run:", thread.failing, 2, 4, 300),
        section("Commands that last ran:", [] if is_brief else thread.passing, 0.5, 3, 150),
        section("The agent's last message:", [thread.last_reply] if thread.last_reply else [], 1.5, 1),
    ]
    return fitted(sections, room)


def fitted(sections: Sequence[Section], room: int) -> str:
    characters = room
    while (size := len((text := fit(sections, characters // CHARACTERS_PER_TOKEN)).encode(errors="replace"))) > room:
        if characters <= 0:
            return ""
        characters = len(text) * room // size - 1
    return text
