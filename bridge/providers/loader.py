"""Loads the openai SDK in the background, shares it between providers, and picks the proxy for each address."""

import asyncio
from collections.abc import AsyncGenerator, Mapping
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from bridge.protocol.hosts import is_loopback, is_unspecified
from bridge.providers.faults import Fault

if TYPE_CHECKING:
    from bridge.providers.sdk import Sdk


class SdkLoader:
    def __init__(self, env: Mapping[str, str]) -> None:
        self._env = env
        self._routes: dict[str, str | None] = {}
        self._loading: asyncio.Future[Sdk] | None = None

    def start(self) -> "asyncio.Future[Sdk]":
        if self._loading is None:
            self._loading = asyncio.get_running_loop().run_in_executor(None, _load)
        return self._loading

    async def post(self, url: str, key: str, body: bytes) -> AsyncGenerator[bytes, None]:
        # Without the shield, one cancelled turn would cancel the loading for everybody.
        sdk = await asyncio.shield(self.start())
        if url not in self._routes:
            self._routes[url] = proxy_for(url, self._env)
        return sdk.post(url, self._routes[url], key, body)

    async def close(self) -> None:
        loading = self._loading
        if loading and loading.done() and not loading.cancelled() and not loading.exception():
            await loading.result().close()


def _load() -> "Sdk":
    try:
        from bridge.providers.sdk import Sdk

        return Sdk()
    except (ImportError, OSError) as error:  # The install is broken, or SSL_CERT_FILE names no certificate.
        raise Fault("provider_unreachable", f"the HTTP client did not load ({error})") from None


def proxy_for(url: str, env: Mapping[str, str]) -> str | None:
    """Returns the proxy for an address, from the environment or else the system's settings. Loopback has none."""
    from urllib import request

    parts = urlsplit(url)
    host = (parts.hostname or "").rstrip(".")
    if is_loopback(host) or is_unspecified(host) or host.endswith(".localhost"):
        return None
    # The names are sorted so that the lower-case one wins, as it does for curl.
    proxies = {name.lower()[:-6]: env[name] for name in sorted(env) if name.lower().endswith("_proxy") and env[name]}
    if request.proxy_bypass_environment(parts.netloc, proxies):  # type: ignore[attr-defined]
        return None
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy and not request.getproxies_environment():
        proxy = request.getproxies().get(parts.scheme)
        if proxy and request.proxy_bypass(parts.netloc):
            return None
    if not proxy:
        return None
    proxy = proxy.strip()
    if "://" not in proxy:
        return f"http://{proxy}"
    if not proxy.lower().startswith(("http://", "https://")):
        # Ignoring the proxy would send traffic by a route that the player has ruled out.
        raise Fault(
            "provider_unreachable",
            f"only HTTP proxies work, not SOCKS: set HTTPS_PROXY to one, or add {parts.hostname} to NO_PROXY",
        )
    return proxy
