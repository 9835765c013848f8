"""The browser tablet's `client.js`, in Chromium."""

import asyncio
import contextlib
import threading

import pytest
from websockets.asyncio.server import serve

from bridge.server.pages import asset
from tests.conformance.driver import Driver
from tests.support.browser import Tabs, chromium

IS_GAME = False
MARKS = [pytest.mark.xdist_group("browser_client")]

_PLAY = """async (url) => {
  const { Client } = await import("/client.js");
  const client = new Client(url, { slot: "main", locale: "zh-CN" }, () => null);
  const own = { done: 0, opened: [], answers: {}, saves: {} };
  let lastCheckpoint = null;

  const show = () => report({
    ...own,
    connected: client.link === "up",
    unread: Object.fromEntries(client.view.unread),
    bubbles: [...client.view.bubbles.values()].map(({ id, contact, role, text, status, parts = [] }) =>
      ({ id, contact, role, text, status, labels: parts.flatMap((part) => part.label ?? []) })),
  });
  client.subscribe((frame) => {
    if (frame.seq != null) lastCheckpoint = frame.checkpoint ?? lastCheckpoint;
    show();
  });

  window.order = async ({ op, n, text, contact, saved }) => {
    const note = (answer) =>
      answer.then(() => "ok", ({ code }) => code).then((code) => (own.answers[n] = code)).then(show);
    if (op === "say") note(client.say(text, contact));
    else if (op === "load") note(client.request("checkpoint.load", { checkpoint: saved }));
    else if (op === "read") client.markRead(contact);
    // The tablet asks the bridge for a checkpoint, which a recorded exchange cannot answer.
    else if (op === "save") own.saves[n] = (await client.request("checkpoint.create")).checkpoint ?? lastCheckpoint;
    own.done = n;
    show();
  };
}"""
_SHARED = pytest.StashKey()


def _shared_browser(config):
    """Returns one Chromium for the whole run, and its event loop, which has a thread since each test has a new loop."""
    if _SHARED not in config.stash:
        loop, stack = asyncio.new_event_loop(), contextlib.AsyncExitStack()
        thread = threading.Thread(target=loop.run_forever, daemon=True)
        thread.start()

        @config.add_cleanup
        def close():
            asyncio.run_coroutine_threadsafe(stack.aclose(), loop).result()
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            loop.close()

        config.stash[_SHARED] = asyncio.run_coroutine_threadsafe(stack.enter_async_context(chromium()), loop), loop
    launching, loop = config.stash[_SHARED]
    return launching.result(), loop


def _serve_file(connection, request):
    """Serves the tablet's scripts beside an empty page, without the policy that keeps a page to its own bridge."""
    return connection.respond(200, "") if request.path == "/" else asset(f"tablet{request.path}")


@contextlib.asynccontextmanager
async def start(request, url):
    browser, loop = _shared_browser(request.config)
    tabs, own_loop = Tabs(browser), asyncio.get_running_loop()

    def run(work):
        return asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))

    def report(view):
        own_loop.call_soon_threadsafe(driver.show, view)

    page = await run(tabs.open())
    driver = Driver(lambda order: run(page.evaluate("(each) => order(each)", order)))
    try:
        await run(page.expose_function("report", report))
        async with serve(None, "127.0.0.1", 0, process_request=_serve_file) as server:
            await run(page.goto(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/"))
            await run(page.evaluate(_PLAY, url))
        yield driver
    finally:
        await run(page.context.close())
    assert not tabs.faults
