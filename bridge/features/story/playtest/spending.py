"""Counts every request of a run, and refuses one that could pass a cap."""

from contextlib import aclosing

from bridge.engine.middleware import Middleware, ProviderRequest, Stream
from bridge.errors import BridgeError, Stopped
from bridge.features.story.playtest.records import Spend
from bridge.hosting import usage
from bridge.providers.base import Provider

PLAYER, JUDGE = "playtest player", "playtest judge"
"""The purposes of the playtest's own requests."""


class Purse:
    def __init__(self, money: float | None, tokens: int | None) -> None:
        self.money, self.tokens = money, tokens
        self.spent = Spend()
        self.refusal: BridgeError | None = None
        """Why no more requests are made."""
        self.held: list[Spend] = []
        """The most that each request under way may cost."""

    def check_price(self, provider: Provider) -> None:
        if self.money is not None and provider.config.price is None and not provider.scripted:
            key = f"[providers.{provider.name}.price]"
            raise Stopped("bad_config", f"--max-money needs {key}, with input and output. Or use --max-tokens.")

    def hold(self, request: ProviderRequest) -> Spend:
        most = _spend(request.provider, usage.most(request))
        total = sum(self.held, self.spent + most)
        try:
            self.check_price(request.provider)
            if self.tokens is not None and total.tokens > self.tokens:
                raise Stopped("cap", f"The next request could pass --max-tokens {self.tokens}.")
            if self.money is not None and (total.money or 0) > self.money:
                raise Stopped("cap", f"The next request could pass --max-money {self.money:g}.")
        except Stopped as refusal:
            self.refusal = self.refusal or refusal
        self.check()
        self.held.append(most)
        return most

    def check(self) -> None:
        if self.refusal:
            raise Stopped(self.refusal.code, self.refusal.message)


class Meter(Middleware):
    """Charges the requests of one play to it, and to the run's purse."""

    def __init__(self, purse: Purse, spent: dict[str, Spend]) -> None:
        self.purse, self._spent = purse, spent

    async def around(self, request: ProviderRequest, stream: Stream) -> Stream:
        def charge(used: usage.Usage) -> None:
            spend = _spend(request.provider, used)
            self.purse.held.remove(held)
            self.purse.spent += spend
            self._spent[request.purpose] = self._spent.get(request.purpose, Spend()) + spend

        async with aclosing(stream):
            held = self.purse.hold(request)
            async with aclosing(usage.tallied(request, stream, charge)) as items:
                async for item in items:
                    yield item


def of_game(spent: dict[str, Spend]) -> Spend:
    """Returns what a real player would have cost."""
    return sum((each for purpose, each in spent.items() if purpose not in (PLAYER, JUDGE)), Spend())


def _spend(provider: Provider, used: usage.Usage) -> Spend:
    return Spend(1, usage.tokens(used), 0 if provider.scripted else provider.config.cost(used))
