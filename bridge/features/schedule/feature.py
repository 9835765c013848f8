"""Keeps the posts and events that have a `when`, and delivers each as soon as its condition holds."""

from collections.abc import Awaitable, Callable, Collection, Mapping
from typing import Any

from bridge.commands.conditions import CLOCK
from bridge.engine.feature import Feature, Mode
from bridge.engine.player_text import check_length
from bridge.errors import BridgeError
from bridge.features.schedule.config import Config, ContactConfig, PostConfig, Translated
from bridge.features.schedule.entries import FROM_CONFIG, Scheduled, State, Unscheduled
from bridge.locales.tags import ranked
from bridge.protocol import requests
from bridge.protocol.conditions import alternatives
from bridge.protocol.outgoing import Ok
from bridge.slot.contacts import Contacts
from bridge.slot.queue import placed
from bridge.slot.runtime import Runtime
from bridge.storage.entries import new_id
from bridge.storage.schema import Asset, Event, Post, Waiting


class Schedule(Feature):
    @classmethod
    def check_config(cls, runtime: Runtime) -> None:
        for name, post in runtime.config.view(Config).posts.items():
            try:
                Contacts(runtime.config).check_members(post.contact, [post.speaker] if post.speaker else [])
            except BridgeError as error:
                raise BridgeError("bad_config", f"posts.{name}: {error.message.partition('; or add')[0]}") from None

    def set_up(self) -> None:
        self.catalog.check_message = self._check_message

    @property
    def waiting(self) -> dict[str, Waiting]:
        state, posts = self.log.state.of(State), self.log.runtime.config.view(Config).posts.items()
        due = {FROM_CONFIG + name: post for name, post in posts if FROM_CONFIG + name not in state.delivered}
        return {request: _waiting(request, post, self.log.locale) for request, post in due.items()} | state.waiting

    def handlers(self) -> Mapping[str, tuple[Mode, Callable[[Any], Awaitable[Ok]]]]:
        return {"schedule.cancel": (Mode.CHANGE, self._cancel)}

    def hold(self, frame: requests.Event | requests.Post, message: Event | Post) -> bool:
        if frame.when is None:
            return False
        self._check_message(frame.text, 0)
        request = (frame.saved_as or [frame.id])[-1]  # A game withdraws it by its first id.
        entry = Scheduled(kind="scheduled", request=request, when=frame.when, item=message)
        if "game_time" in message:  # It sets the clock now. The message gets the time of its delivery.
            entry["game_time"] = message.pop("game_time")
        self.log.commit(entry)
        return True

    def watches(self, facts: Collection[str]) -> bool:
        """Returns whether a message waits for one of these facts, or for the clock that a game sends with them."""
        names = {name for each in self.waiting.values() for keys in alternatives(each["when"]) for name in keys}
        return CLOCK in names or any(f"{name}.".startswith(f"{fact}.") for name in names for fact in facts)

    def commit_due(self) -> None:
        self._greet()
        waiting = self.waiting
        contacts = {each["item"]["contact"] for each in waiting.values()}
        rules = {contact: self.catalog.rule_context(contact) for contact in contacts}
        for request, each in waiting.items():
            if rules[each["item"]["contact"]].holds(each["when"]):
                item, now = each["item"].copy(), self.log.state.game_time
                if now is not None:
                    item["game_time"] = now
                # One commit, so that no checkpoint lies between the two.
                self.log.commit(Unscheduled(kind="unscheduled", request=request), placed(self.log, item))

    def _greet(self) -> None:
        """Nothing records a greeting but its bubble: a thread that has any bubble gets none."""
        log = self.log
        for contact, section in log.runtime.config.contacts.items():
            greeting = section.view(ContactConfig).greeting
            if greeting and contact not in log.state.threads and (character := log.contacts[contact]).visible:
                post = Post(kind="post", contact=contact, group=new_id(), role="ai", text=_words(greeting, log.locale))
                if character.members:
                    post["speaker"] = character.members[0]
                log.commit(post)

    def _check_message(self, text: str, earlier: int) -> None:
        check_length(self.log.runtime, text)
        # A message that is due joins its queue however long that is, so the queues are counted here.
        most = self.log.runtime.config.limits.waiting_messages
        queued = sum("origin" not in item for item in self.log.state.waiting)  # The others were only moved by a retry.
        if len(self.log.state.of(State).waiting) + queued + earlier >= most:
            raise BridgeError("queue_full", f"{most} messages are waiting already (limits.waiting_messages).")

    async def _cancel(self, frame: requests.ScheduleCancel) -> Ok:
        if frame.request not in self.log.state.of(State).waiting:
            return {"cancelled": False}
        self.log.commit(Unscheduled(kind="unscheduled", request=frame.request))
        return {"cancelled": True}


def _words(text: Translated, locale: str) -> str:
    return text if isinstance(text, str) else text[[*ranked(locale, text), *text][0]]


def _waiting(request: str, post: PostConfig, locale: str) -> Waiting:
    item = Post(kind="post", contact=post.contact, group=new_id(), role="ai", text=_words(post.text, locale))
    if post.speaker:
        item["speaker"] = post.speaker
    if post.photo:
        item["attachment"] = Asset(asset=post.photo, kind="photo", caption=_words(post.caption or post.photo, locale))
    return Waiting(request=request, when=post.when, item=item)


FEATURE = Schedule
