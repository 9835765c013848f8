"""Tokens, HTTP and bridge processes for the tests of hosting."""

import asyncio
import json
import os
import sys
import time

import jwt

SECRET = "0123456789abcdef" * 4
ADMIN = "admin-" + SECRET[:20]
ENV = {"BRIDGE_JWT_SECRET": SECRET, "BRIDGE_ADMIN_TOKEN": ADMIN}
ANY_TEXT = {kind: ["*"] for kind in ("events", "posts", "facts", "conditions")}


def token(player="ada", seconds=600, key=SECRET, algorithm="HS256", **claims):
    claims = {"sub": player, "exp": time.time() + seconds, **claims}
    return jwt.encode({name: value for name, value in claims.items() if value is not None}, key, algorithm)


def pins(folder, **contents):
    path = folder / "pins.json"
    path.write_text(json.dumps(contents), encoding="utf-8")
    return path


async def get(port, path, **headers):
    """The status and the body."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    lines = "".join(f"{name}: {value}\r\n" for name, value in {"Host": f"127.0.0.1:{port}", **headers}.items())
    writer.write(f"GET {path} HTTP/1.1\r\n{lines}\r\n".encode())
    head, _, body = (await reader.read()).decode().partition("\r\n\r\n")
    writer.close()
    return int(head.split()[1]), body


async def metrics(port):
    """By name with labels, as they are written."""
    status, body = await get(port, "/metrics", Authorization=f"Bearer {ADMIN}")
    assert status == 200, body
    return {line.rpartition(" ")[0]: float(line.rpartition(" ")[2]) for line in body.splitlines() if line[0] != "#"}


async def command(*args, cwd, env=None, stderr=asyncio.subprocess.PIPE):
    return await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "bridge", *map(str, args)),
        cwd=cwd,
        env=os.environ | ENV | (env or {}),
        stdout=asyncio.subprocess.PIPE,
        stderr=stderr,
    )
