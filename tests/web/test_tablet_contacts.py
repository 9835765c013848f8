"""Which thread the tablet opens, and which have a dot."""

from playwright.async_api import expect

from tests.support.tablet_page import TabletPage

# Headless Chromium has no hidden tabs.
SET_HIDDEN = """(value) => {
  Object.defineProperty(document, "hidden", { value, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""


async def test_a_dot_stays_until_its_thread_has_been_on_the_screen(stage, tabs):
    await stage.start(contacts={"ada": {}, "bo": {}})
    game = await stage.join()
    tablet = await TabletPage.open(tabs, stage.bridge.address)
    page, dotted = tablet.page, tablet.page.locator(".contacts button:has(.dot) .name")

    await game.ok("post", text="One", contact="bo")
    await expect(dotted).to_have_text(["bo"])
    await page.goto(f"http://{stage.bridge.address}/?lang=zh")
    await expect(dotted).to_have_text(["bo"])
    await dotted.click()
    await game.until(lambda: "unread" not in game.all("checkpoint")[-1])
    await page.goto(f"http://{stage.bridge.address}/")
    await tablet.link("up")
    await expect(dotted).to_have_count(0)

    async def stays_unread_until(reveal, text, provider):
        await game.ok("post", text=text, contact="ada")
        await tablet.ends_with(["ai", f"text: {text}"])
        # The bridge takes requests in order, so any `thread.read` goes before this one.
        await page.locator(".picker").select_option(provider)
        await game.until(lambda: any(frame["provider"] == provider for frame in game.all("providers")))
        assert game.all("checkpoint")[-1].get("unread") == {"ada": 1}
        await reveal()
        await game.until(lambda: "unread" not in game.all("checkpoint")[-1])

    await page.evaluate(SET_HIDDEN, True)
    await stays_unread_until(lambda: page.evaluate(SET_HIDDEN, False), "Two", "doubao")
    await tablet.press("Settings")
    await stays_unread_until(lambda: tablet.press("Back"), "Three", "deepseek")


async def test_it_opens_on_the_first_visible_contact_and_has_no_box_until_there_is_one(stage, tabs):
    await stage.start(contacts={"ada": {"visible": False}, "bo": {"visible": False}})
    game = await stage.join()
    tablet = await TabletPage.open(tabs, stage.bridge.address)
    await expect(tablet.page.locator(".composer:visible, .empty, .contacts button")).to_have_count(0)

    await game.ok("contact.set", contact="bo", visible=True)
    stage.vendor.script("Hello.")
    await tablet.say("Hi")
    await tablet.shows(["player", "text: Hi"], ["ai", "text: Hello."])
    assert game.all("turn.start")[0]["contact"] == "bo"

    await game.ok("contact.set", contact="ada", visible=True)
    await expect(tablet.page.locator(".contacts .name")).to_have_text(["ada", "bo"])
    await expect(tablet.button("bo")).to_have_attribute("aria-pressed", "true")
