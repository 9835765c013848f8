"""The log entry of a summary, and the state that follows from it."""

from dataclasses import dataclass, field
from typing import Literal, NotRequired, final

from bridge.storage.kinds import Kind
from bridge.storage.schema import Node, Switch


@final
class Summary(Node):
    """A summary of this contact's thread up to the group `through`.

    With `only`, it covers only that provider's turns. If `cleared`, it starts at the switch that cleared the context.
    """

    kind: Literal["summary"]
    contact: str
    text: str
    through: str
    only: NotRequired[str]
    cleared: NotRequired[bool]
    provider: NotRequired[str]
    model: NotRequired[str]
    corrected: NotRequired[bool]


@dataclass
class State:
    summaries: list[Summary] = field(default_factory=list)
    """The newest summary of each subject."""

    def apply(self, entry: Summary | Switch) -> None:
        if entry["kind"] == "summary":
            self.summaries = [*(each for each in self.summaries if subject(each) != subject(entry)), entry]
        elif entry["kind"] == "switch":
            self.summaries = [each for each in self.summaries if not each.get("cleared")]


def subject(summary: Summary) -> tuple[str, str | None, bool]:
    """Returns what a summary is of. A newer summary of the same subject replaces it."""
    return summary["contact"], summary.get("only"), summary.get("cleared", False)


KINDS = (
    Kind(Summary, outlasts_retry=lambda summary, groups: "corrected" in summary and summary["through"] not in groups),
)
