"""A story on the browser tablet."""

import asyncio

from playwright.async_api import expect

from bridge.features.story.narrator import Narrator
from tests.support.browser import check_accessibility
from tests.support.ink import choose, story_keys, told
from tests.support.tablet_page import TabletPage

DOOR = """
    bo: Who is there? # lock
    * [<b>Me]
    * [Nobody]
    - bo: Prove it.
    * [Knock]
    * [Leave]
    - mei: Over here. # unlock
    * [Coming] -> END
"""
TALK = """
    mei: Ask me. # goal: Be kind.
    * [Give up] -> END
    * [Tide # says: low tide]
    - mei: That is it.
    -> END
"""


async def begin(stage, tabs, source, rest="", pace=0):
    await stage.start(**story_keys(stage.folder, source, pace))
    return await TabletPage.open(tabs, stage.bridge.address, rest)


def offered(tablet):
    return tablet.page.get_by_role("group", name="Your choices").get_by_role("button")


async def test_a_story_is_played_by_keyboard_from_the_thread_where_it_begins(stage, tabs):
    tablet = await begin(stage, tabs, DOOR)
    await expect(offered(tablet)).to_have_text(["<b>Me", "Nobody"])
    await expect(tablet.box).not_to_be_editable()
    await check_accessibility(tablet.page)
    await tablet.tab_to(tablet.button("<b>Me"))
    await tablet.page.keyboard.press("Enter")
    await expect(offered(tablet)).to_have_text(["Knock", "Leave"])
    for key in ("Enter", "Tab", "Tab", "Enter"):
        await tablet.page.keyboard.press(key)
    await tablet.ends_with(["player", "text: <b>Me"], ["ai", "text: Prove it."], ["player", "text: Leave"])
    await expect(tablet.page.locator(".contacts button").first).to_have_accessible_name("Mei Waiting for your choice")
    await expect(tablet.button("Bo")).to_have_attribute("aria-pressed", "true")
    await expect(tablet.button("Edit").or_(tablet.button("Retry"))).to_have_count(0)
    await tablet.reload()
    await expect(offered(tablet)).to_have_text(["Coming"])
    await tablet.press("Crew")
    await tablet.press("Saves")
    await tablet.press("New game")
    await expect(tablet.page.locator(".choices button")).to_have_text(["<b>Me", "Nobody"])


async def test_a_double_press_chooses_once(stage, tabs):
    tablet = await begin(stage, tabs, DOOR)
    await tablet.hammer("Nobody")
    await tablet.double_click("Leave", between=expect(offered(tablet)).to_have_count(0))
    await tablet.shows(
        ["ai", "text: Who is there?"], ["player", "text: Nobody"], ["ai", "text: Prove it."], ["player", "text: Leave"]
    )
    await expect(tablet.notice).to_be_hidden()


async def test_choices_outlast_free_talk_and_an_exit_leaves_no_empty_reply_and_no_retry(stage, tabs):
    stage.vendor.script("Well.\n" * 60)
    await stage.start(**story_keys(stage.folder, TALK), tablet={"suggestions": 2})
    await told(await stage.join(), "Ask me.")
    tablet = await TabletPage.open(tabs, stage.bridge.address)
    await expect(offered(tablet)).to_have_text(["Give up"])
    await tablet.say("Tell me.")
    await expect(tablet.button("Retry")).to_have_count(1)
    await expect(tablet.button("Edit")).to_have_count(1)
    await expect(tablet.button("Give up")).to_be_in_viewport()
    assert len(stage.vendor.requests) == 1
    stage.vendor.script('["Thanks"]')
    await tablet.say("At low tide?")
    await tablet.ends_with(["player", "text: At low tide?"], ["ai", "text: That is it."])
    await expect(tablet.page.locator(".hints button")).to_have_text(["Thanks"])
    await expect(tablet.button("Edit").or_(tablet.button("Retry"))).to_have_count(0)
    await tablet.press("History")
    await expect(tablet.page.locator(".rows [role=option]")).to_have_count(5)


async def test_a_typing_mark_names_its_speaker_and_a_lock_keeps_the_draft_and_the_focus(stage, tabs, monkeypatch):
    lines = asyncio.Semaphore(0)

    async def wait(_, seconds):
        if seconds:
            await lines.acquire()

    monkeypatch.setattr(Narrator, "_wait", wait)
    source = "bo@crew: Hush. # lock\n* [Why?]\n- mei@crew: Speak. # unlock\n-> END"
    tablet = await begin(stage, tabs, source, "?contact=crew", pace=1)
    await expect(tablet.page.get_by_role("img", name="Bo is typing…")).to_be_visible()
    await expect(tablet.page.locator(".speaker .name")).to_have_text(["Bo"])
    await expect(tablet.page.locator(".contacts .writing .name")).to_have_text(["Crew"])
    await check_accessibility(tablet.page)
    await tablet.box.fill("Half a")
    lines.release()
    await expect(tablet.box).to_have_attribute("placeholder", "You cannot write here right now.")
    await tablet.page.keyboard.type("x\n")
    await choose(await stage.join(), "Why?")
    lines.release()
    await tablet.shows(["ai", "text: Hush."], ["player", "text: Why?"], ["ai", "text: Speak."])
    await expect(tablet.box).to_have_value("Half a")
    await expect(tablet.box).to_be_focused()
    await expect(tablet.notice).to_be_hidden()
