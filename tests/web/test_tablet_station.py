"""The demo's page, played by the scripted model."""

import pytest
from playwright.async_api import expect

from bridge.config.samples import demo_config
from bridge.server import Bridge
from bridge.server.pages import station_page
from tests.support.browser import check_accessibility
from tests.support.tablet_page import TabletPage

GREETING = (
    'Hello! I am a scripted stand-in, not an AI. Try "open door 1", "turn on the lab light" or "give me the key".'
)


@pytest.fixture
async def address(tmp_path):
    config = demo_config()
    config.providers["scripted"].chunk_delay_s = 0
    config.story.pace = 0
    config.tablet.bubble_cap = 4
    bridge = Bridge(config, {}, tmp_path, port=0)
    bridge.pages.insert(0, station_page)
    async with bridge:
        yield bridge.address


async def world(page, door, light, keys):
    await expect(page.locator("[data-door='3']")).to_have_attribute("data-state", door)
    await expect(page.locator("[data-room=lab]")).to_have_attribute("data-state", light)
    await expect(page.locator("[data-item=key]")).to_have_attribute("data-count", str(keys))


async def test_the_map_agrees_with_the_world_past_the_cap_and_after_reload_retry_and_load(address, tabs):
    tablet = await TabletPage.open(tabs, address)
    page = tablet.page
    lit = ["ai", "text: Turning on the lab light.", "chip: Lab light on Done", "text: Done."]
    await tablet.double_click("Turn on the lab light", between=tablet.ends_with(lit))
    await tablet.shows(["player", "text: Turn on the lab light"], lit)
    await world(page, "locked", "on", 0)
    await tablet.press("Saves")
    await page.keyboard.type("Lit <b>\n")
    await expect(page.locator(".saves strong")).to_have_text(["Lit <b>"])
    await tablet.press("Back")

    await tablet.say("give me the key")
    await tablet.say("open door 3")
    opened = ["ai", "text: Opening door 3.", "chip: Open door 3 Done", "text: Done."]
    given = ["ai", "text: Fetching key x1.", "item: Received Keycard ×1", "text: Done."]
    await tablet.shows(["player", "text: give me the key"], given, ["player", "text: open door 3"], opened)
    await expect(page.locator(".last-call code")).to_have_text("OpenDoor(id=3)")
    await tablet.looks_the_same_after_a_reload()
    await world(page, "open", "on", 1)

    await tablet.press("Edit")
    await tablet.say("thanks")
    await tablet.ends_with(["player", "text: thanks"], ["ai", "text: You are welcome."])
    await world(page, "open", "on", 1)  # a retry takes back words, not deeds
    await tablet.say("thanks")
    await tablet.say("hello")
    await tablet.ends_with(["ai", f"text: {GREETING}"])
    await tablet.reload()
    await expect(page.locator(".last-call code")).to_have_text("OpenDoor(id=3)")

    await tablet.press("Saves")
    await tablet.press("Load")
    await tablet.shows(["player", "text: Turn on the lab light"], lit)
    await world(page, "locked", "on", 0)
    await tablet.press("Saves")
    await tablet.press("Load")  # the place that the last load left
    await world(page, "open", "on", 1)
    await tablet.press("Saves")
    await tablet.press("New game")
    await expect(tablet.button("What happened?")).to_be_visible()
    await tablet.press("Nova")
    await tablet.shows()
    await world(page, "locked", "off", 0)
    await expect(page.locator(".last-call code")).to_have_text("none yet")

    await page.get_by_role("link", name="Tablet alone").click()
    await expect(page.locator(".map")).to_have_count(0)
    await tablet.link("up")


async def test_ada_gathers_a_draft_in_two_rounds_in_chinese(address, tabs):
    tablet = await TabletPage.open(tabs, address, "?lang=zh")
    page = tablet.page
    await (await TabletPage.open(tabs, address, "?lang=en")).page.close()  # The later tab has no say in the card.
    await tablet.press("我有什么任务？")
    tasks = "tasks: 任务 0/4 点亮实验室 打开船坞（三号门） 抛掉旧货物 和 Ada 一起发射探测器"
    await tablet.ends_with(["ai", "text: 目前的进度如下。", tasks, "text: 先做哪个都行。"])

    await tablet.press("Ada")
    await tablet.shows()
    await tablet.press("抛掉货物")
    await tablet.ends_with(["ai streaming", "text: 抛出去就收不回来了。", "confirm: 请确认 抛掉旧货物 允许 不允许"])
    await tablet.press("Nova")
    await tablet.press("Ada 有新消息")
    await tablet.press("不允许")
    declined = ["chip: 抛掉旧货物 已拒绝", "text: 好的，那就先不动。"]
    await tablet.ends_with(["ai", *declined])

    await tablet.hammer("发射探测器")
    intro, fields = "text: 终于等到了！告诉我名字和目的地。", ["探测器名称", "目的地 月球 彗星 深空", "飞行天数 1–90"]
    form = ["ai", intro, *(f"form: {field}" for field in fields)]
    await tablet.ends_with(["ai", *declined], ["player", "text: 发射探测器"], form)
    await page.get_by_label("探测器名称").fill("嫦娥")
    await page.get_by_label("飞行天数").fill("2.5")
    await tablet.box.fill("半句话")

    # Nothing typed is lost to another contact, to another language, or to the reload that comes with it.
    await tablet.press("Nova")
    await expect(tablet.box).to_have_value("")
    await tablet.press("Ada")
    await tablet.press("设置")
    await page.get_by_label("语言").select_option("en")
    await expect(page.get_by_label("Message Ada")).to_have_value("半句话")
    await page.get_by_role("link", name="中文").click()
    await tablet.press("提交")
    await expect(tablet.notice).to_have_text("“飞行天数”需要填整数。")
    await page.keyboard.press("ControlOrMeta+a")
    await page.keyboard.type("12")
    await tablet.hammer("提交")
    await tablet.ends_with(["player", "text: 探测器名称: 嫦娥 · 飞行天数: 12"], [*form, "needed: 还需要填写：目的地"])
    await expect(tablet.notice).to_be_hidden()
    await check_accessibility(page)

    await page.get_by_label("月球").check()
    await tablet.press("提交")
    asked = "confirm: 请确认 发射“嫦娥” · 月球 探测器名称 嫦娥 飞行天数 12 目的地 月球 允许 不允许"
    await tablet.ends_with(["ai streaming", asked])
    await expect(page.locator(".map")).to_have_class("map")
    await tablet.press("允许")
    await tablet.ends_with(["ai", "chip: 发射“嫦娥” · 月球 完成", "text: 飞出去了。谢谢你！"])
    await expect(page.locator(".launched .probe-name")).to_have_text("嫦娥")
    await expect(page.locator(".last-call code")).to_contain_text("days=12")


async def test_ada_answers_while_nova_waits_on_a_confirmation_by_keyboard_alone(address, tabs):
    tablet = await TabletPage.open(tabs, address)
    page, keys = tablet.page, tablet.page.keyboard

    async def press(name):
        await tablet.tab_to(page.get_by_role("button", name=name).last, "Shift+Tab")
        await keys.press("Enter")

    async def say(text):
        await tablet.tab_to(tablet.box)
        await keys.type(f"{text}\n")

    await say("jettison the cargo")
    await say("open door 1")
    question = "confirm: Please confirm Jettison the old cargo Allow Don't allow"
    nova = [["ai streaming", "text: That cannot be undone.", question], ["player queued", "text: open door 1"]]
    await tablet.ends_with(*nova)
    await expect(page.locator(".held")).to_contain_text("Nova is waiting for you to confirm.")
    await check_accessibility(page)

    await press("Ada")
    await expect(page.locator(".held, .stop:visible")).to_have_count(0)
    await say("turn on the lab light")
    lit = ["ai", "text: Turning on the lab light.", "chip: Lab light on Done", "text: Done."]
    await tablet.shows(["player", "text: turn on the lab light"], lit)
    await press("Retry")
    await expect(page.locator(".stepper")).to_have_text("2/2")
    await tablet.ends_with([part.replace("on Done", "on Already done") for part in lit])
    await say("jettison the cargo")
    await tablet.ends_with(nova[0])
    await tablet.looks_the_same_after_a_reload()
    await press("Saves")
    await keys.type("Both waiting\n")
    await expect(page.locator(".saves strong")).to_have_text(["Both waiting"])
    await keys.press("Escape")
    await press("Stop")
    stopped = ["ai", "text: That cannot be undone.", "chip: Jettison the old cargo Cancelled", "ending: Stopped."]
    await tablet.ends_with(stopped)

    await press("Nova")
    await tablet.ends_with(*nova)
    await press("Show")
    await keys.press("Enter")
    await tablet.ends_with(["ai", "text: Opening door 1.", "chip: Open door 1 Done", "text: Done."])
    await expect(page.locator(".map")).to_have_class("map jettisoned")

    await press("Saves")
    await press("Load")
    await expect(page.locator(".map")).to_have_class("map")
    await expect(page.locator("[data-door='1']")).to_have_attribute("data-state", "closed")
    await world(page, "locked", "on", 0)


async def test_saves_on_a_phone(address, tabs):
    tablet = await TabletPage.open(tabs, address, viewport={"width": 390, "height": 844})
    page, saves = tablet.page, tablet.page.locator(".saves li:not(.deleted) strong")
    font_px = "(texts) => texts.map((text) => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a)"
    assert min(await page.locator(".map text").evaluate_all(font_px)) >= 11

    async def play(text):
        await tablet.say(text)
        await expect(page.locator(".bubble").nth(-2)).to_contain_text(text)
        await expect(page.locator(".bubble").last).to_have_attribute("data-status", "done")

    async def save_after(text):
        await play(text)
        await tablet.press("Saves")
        await tablet.hammer("Save")

    await save_after("open door 1")
    await tablet.press("Save")
    await expect(tablet.notice).to_contain_text("already saved as “Save 1”")
    await page.go_back()
    await expect(page.get_by_role("dialog")).to_be_hidden()
    await save_after("open door 2")
    await expect(saves).to_have_text(["Save 2", "Save 1"])
    await tablet.double_click("Delete", 0, between=expect(saves).to_have_text(["Save 1"]))
    await check_accessibility(page)
    await tablet.press("Undo")
    await expect(saves).to_have_text(["Save 2", "Save 1"])

    # Each load keeps the place that it leaves.
    await tablet.press("Back")
    for text in ("give me the key", "open door 3"):
        await play(text)
        await tablet.press("Saves")
        await tablet.press("Load", 0)
        await expect(page.get_by_role("dialog")).to_be_hidden()
    await tablet.press("Saves")
    await page.keyboard.type("Half a name")
    await tablet.reload()
    await expect(page.get_by_label("Name this save")).to_have_value("Half a name")
    listed = ["Save 2", "Save 1", "Before a load", "Before a load"]
    await expect(saves).to_have_text(listed)

    # The list is the bridge's, so another origin has it too. A list that the first release left there is added.
    await page.goto(f"http://{address.replace('127.0.0.1', 'localhost')}/")
    old = [{"name": "Old", "checkpoint": "", "at": "2020-01-01T00:00:00.000Z"}]
    await page.evaluate("(old) => localStorage.setItem('tablet-bridge.saves.demo', JSON.stringify(old))", old)
    await tablet.press("Saves")
    await expect(saves).to_have_text([*listed[:2], "Old", *listed[2:]])
    await tablet.press("Back")

    await page.set_viewport_size({"width": 844, "height": 390})
    assert (await page.locator(".thread").bounding_box())["height"] >= 220
    await page.set_viewport_size({"width": 320, "height": 568})
    await expect(page.locator(".bubble footer").last).to_be_in_viewport()
    await page.go_back()
    assert "127.0.0.1" in page.url, "Back should leave the page once no panel is open"


async def test_the_mystery_is_solved_by_its_buttons_and_a_load_brings_back_the_night(address, tabs):
    tablet = await TabletPage.open(tabs, address)
    page = tablet.page

    async def play(thread, *buttons):
        await page.locator(".contacts button", has_text=thread).click()
        for name in buttons:
            await tablet.press(name)

    await expect(tablet.button("Crew Waiting for your choice")).to_be_visible()
    await expect(tablet.button("Nova")).to_have_attribute("aria-pressed", "true")
    await play("Crew", "What happened?", "All this for a lemon?")
    await expect(tablet.button("Bo, a word in private.")).to_be_visible()
    await tablet.press("Saves")
    await page.keyboard.type("Night\n")
    await expect(page.locator(".saves strong")).to_have_text(["Night"])
    await tablet.press("Back")

    await tablet.press("Bo, a word in private.")
    await play("Bo", "I found the loaf. Is that basil in it?")
    await expect(page.locator(".photo:has(svg)")).to_contain_text("400 slices")
    await tablet.press("Why is it wet?")
    await play("Crew", "I have heard enough. Wait for dawn.", "Ivy", "She was saving its life.")
    await tablet.press("The case weighed three kilos at 10:05.")
    await tablet.press("A sample too delicate to move. It needs a keeper.")
    await tablet.ends_with(["notice", "text: A new game has other endings."])
    await expect(page.locator(".map")).to_have_class("map dawn solved")
    await check_accessibility(page)

    await tablet.press("Saves")
    await tablet.press("Load")
    await expect(page.locator(".map")).to_have_class("map")
    await expect(tablet.button("Bo, a word in private.")).to_be_visible()
