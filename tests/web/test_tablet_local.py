"""What the browser tablet tells a local model, and what it shows of one."""

import asyncio

from playwright.async_api import expect

from tests.support.browser import check_accessibility
from tests.support.tablet_page import TabletPage


async def test_it_names_the_open_thread_and_says_while_the_model_is_busy(stage, tabs, monkeypatch):
    opened = asyncio.Queue()
    monkeypatch.setattr("bridge.engine.prefill.Prefill.open_thread", lambda _, contact: opened.put_nowait(contact))
    await stage.start(contacts={"default": {}, "ada": {"name": "Ada"}})
    providers, status = stage.bridge.runtime.providers, {"type": "model.status", "provider": "local"}
    providers.set_status(status | {"state": "loading"})
    tablet = await TabletPage.open(tabs, stage.bridge.address)
    line = tablet.page.locator(".model-status")
    await expect(line).to_have_text("Loading the model…")
    await check_accessibility(tablet.page)
    assert await opened.get() == "default"
    await tablet.page.get_by_text("Ada", exact=True).click()
    assert await opened.get() == "ada"

    providers.set_status(status | {"state": "reading", "percent": 40})
    await expect(line).to_have_text("The model is getting ready… 40%")
    chinese = await TabletPage.open(tabs, stage.bridge.address, locale="zh-CN")
    await expect(chinese.page.locator(".model-status")).to_have_text("模型正在准备… 40%")
    providers.set_status(status | {"state": "idle"})
    await expect(line).to_be_empty()
