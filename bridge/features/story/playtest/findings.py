"""Finds what needs no judge: in the project, in the walk's coverage, and in the plays."""

from collections.abc import Iterator, Sequence

from bridge.features.story.book import Book
from bridge.features.story.markup import read_tags
from bridge.features.story.playtest.records import Finding, Play
from bridge.features.story.playtest.survey import Survey
from bridge.features.story.playtest.walk import Walked
from bridge.retrieval.phrases import is_said
from bridge.storage.terms import folded


def endings(book: Book | None, walked: Walked | None) -> dict[str, str]:
    """Returns each ending that is tagged or that the walk came to, with its file and line."""
    if not (book and walked):
        return {}
    found = {name: book.source.where(path=name) for name in sorted(walked.endings)}
    for each in (each for each in book.written if each.kind == "tag"):
        if (name := read_tags([each.text]).get("ending")) and "{" not in name:
            found[name] = book.source.where(each.text, each.knot)
    return found


def unreached(book: Book, walked: Walked, plays: Sequence[Play]) -> Iterator[Finding]:
    played = {each.detail for each in plays if each.outcome == "ending"}
    missed = [each for each in _missed(book, walked) if each[1] not in played]
    if not walked.doubts and played <= walked.endings:
        for noun, name, where in missed:
            yield Finding(f"unreachable_{noun}", f"No path leads to the {noun} {name}.", where, noun == "ending")
    elif missed:
        names = ", ".join(f"the {noun} {name}" for noun, name, _ in missed)
        yield Finding("not_walked", f"The walk, which may have missed a path, did not come to {names}.")


def _missed(book: Book, walked: Walked) -> Iterator[tuple[str, str, str]]:
    """Yields whether each is an ending or a knot, its name, and its file and line."""
    yield from (("ending", name, where) for name, where in endings(book, walked).items() if name not in walked.endings)
    met = walked.knots | {each.knot for each in book.written if each.text in walked.texts}
    tagged = {each.knot for each in book.written if each.kind == "tag" and "ending" in read_tags([each.text])}
    parts = book.ink.outline.parts
    ends = {path.partition(".")[0] for path, part in parts.items() if part == "end"}
    # A function's words become part of another knot's line.
    called = {part.get("f()") or part.get("x()") for part in parts.values() if isinstance(part, dict)}
    for knot in dict.fromkeys(each.knot for each in book.written if each.kind != "tag"):
        if knot and knot not in met | tagged | called:
            yield "ending" if knot in ends else "knot", knot, book.source.where(path=knot)


def in_personas(survey: Survey) -> Iterator[Finding]:
    for contact in survey.contacts.listed(()):
        character = survey.contacts[contact["id"]]
        for phrase in survey.phrases if not character.members else ():
            if is_said(phrase, character.system_prompt):
                text = f"The persona of {character.name} has “{phrase}”, which a cue or an exit listens for."
                yield Finding("password", f"{text} If that is a password, a model can be talked out of it.")


def in_play(play: Play, survey: Survey) -> Iterator[Finding]:
    last = len(play.lines) - 1 if play.lines else None
    if play.outcome == "fault":
        where, _, cause = play.detail.partition(": ")
        yield Finding("fault", cause, where, True, play=play.id, line=last)
    elif play.outcome == "stalled":
        yield Finding("stalled", f"The story waits for: {play.detail}", play.where, play=play.id, line=last)
    elif play.outcome == "waits_for_game":
        text = f"Only the game can move the story on: {play.detail}"
        yield Finding("waits_for_game", text, play.where, play=play.id, line=last)
    for phrase in survey.phrases:
        first = next((at for at, line in enumerate(play.lines) if is_said(phrase, line.text)), None)
        if first is not None and play.lines[first].kind == "model":
            name = survey.contacts[play.lines[first].speaker].name
            text = f"{name} is the first to say “{phrase}”, which a cue or an exit listens for."
            yield Finding("secret", text, play=play.id, line=first, quote=phrase, expect={"not_text": phrase})
    yield from play.judged or ()


def never(plays: Sequence[Play], survey: Survey, walked: Walked | None) -> Iterator[Finding]:
    reached = {each.detail for each in plays if each.outcome == "ending"}
    for name, where in endings(survey.book, walked).items():
        if walked and name in walked.endings - reached:
            yield Finding("missed_ending", f"No player came to the ending {name}, though a path leads there.", where)
    calls = [line for each in plays for line in each.lines if line.command]
    for name in survey.commands:
        statuses = [line.status for line in calls if folded(line.command) == folded(name)]
        if "ok" not in statuses:
            tried = f"was called {len(statuses)} time(s), and never succeeded" if statuses else "was never called"
            yield Finding("never_called", f"{name} {tried}.")
