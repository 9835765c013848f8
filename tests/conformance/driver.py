"""How the suite plays a client. Each `NAME_driver.py` has `start(request, url)`, which yields a `Driver`.

The client joins the slot `main` over JSON, in Chinese, with the command `OpenDoor(id: integer)`. Each order is an
object with `op` and a number `n`, and the client carries it out without waiting:

    say {text, contact}   event {text}   post {text}   fact {name, value}   read {contact}   load {saved}
    save                  puts its save string into `saves[n]`
    hold {on}             while on, `OpenDoor` opens the door and then goes on running

Whenever it has changed, the client gives its view:

    done       the `n` of the last order
    connected  whether the link is up and the tablet filled
    bubbles    each as {id, contact, role, text, status, labels}, with the `label` of each command part
    opened     the doors that `OpenDoor` was called for
    answers    by `n`, "ok" or the error's code, for `say`, `event`, `post` and `load`
    saves      by `n`
    unread     by contact
"""

import asyncio
import contextlib
import json


class Driver:
    def __init__(self, send):
        self.view = {"done": 0, "connected": False}
        self._send = send
        self._orders = 0
        self._changed = asyncio.Event()
        self._ended = None

    def show(self, view):
        self.view = view
        self._changed.set()

    def end(self, why):
        self._ended = why
        self._changed.set()

    @property
    def texts(self):
        return [bubble["text"] for bubble in self.view["bubbles"]]

    async def do(self, op, **fields):
        """Returns the order's number, once the client has taken it."""
        n = self._orders = self._orders + 1
        await self._send({"op": op, "n": n, **fields})
        await self.until(lambda view: view["done"] >= n)
        return str(n)

    async def answer(self, n):
        return await self.until(lambda view: view["answers"].get(n))

    async def ok(self, op, **fields):
        assert await self.answer(await self.do(op, **fields)) == "ok"

    async def save(self):
        n = await self.do("save")
        return self.view["saves"][n]

    async def until(self, condition):
        try:
            async with asyncio.timeout(40):
                while not (found := condition(self.view)):
                    assert self._ended is None, self._ended
                    self._changed.clear()
                    await self._changed.wait()
        except TimeoutError:
            raise AssertionError(f"It never came. The view: {str(self.view)[:3000]}") from None
        return found


@contextlib.asynccontextmanager
async def process_driver(*command, env=None, cwd=None):
    """For a program that reads one order a line, prints `view ` before each view, and ends when its input does."""
    pipe, printed = asyncio.subprocess.PIPE, []
    process = await asyncio.create_subprocess_exec(
        *command, env=env, cwd=cwd, stdin=pipe, stdout=pipe, stderr=asyncio.subprocess.STDOUT, limit=1 << 24
    )

    async def send(order):
        process.stdin.write(json.dumps(order).encode() + b"\n")
        await process.stdin.drain()

    async def read():
        async for line in process.stdout:
            if line.startswith(b"view "):
                driver.show(json.loads(line[5:]))
            else:
                printed.append(line.decode(errors="replace"))
        driver.end("The client ended:\n" + "".join(printed))

    driver = Driver(send)
    reading = asyncio.create_task(read())
    try:
        yield driver
    finally:
        process.stdin.close()
        await asyncio.wait([reading], timeout=20)
        if process.returncode is None and not reading.done():
            process.kill()
        await process.wait()
        print("".join(printed))
    assert not [line for line in printed if "SCRIPT ERROR" in line or "Traceback" in line]
