import asyncio
import json
import re

import pytest

from bridge.cli import main
from tests.support.vendor import Vendor, fails, says

PEOPLE = '[tables.people]\ncolumns = ["name", "code"]\nkey = "name"\n'


@pytest.fixture
def cli(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bridge.toml").write_text(PEOPLE, encoding="utf-8")

    async def cli(*words, code=0):
        data = [] if "preset" in words[1] else ["--data-dir", "data"]
        assert await asyncio.to_thread(main, [*words, *data]) == code, capfd.readouterr()
        return "".join(capfd.readouterr())

    return cli


async def test_rows_go_to_a_spreadsheet_and_come_back(cli, tmp_path):
    (tmp_path / "in.csv").write_bytes("Name;Code\r\n老王;007\r\nAda;=1+1\r\n".encode("utf-16"))
    assert "2 inserted" in await cli("tables", "import", "main", "people", "in.csv")
    await cli("tables", "export", "main", "people", "-o", "out.csv")
    written = (tmp_path / "out.csv").read_bytes().decode()
    assert written == '\ufeff"row","name","code"\r\n"r1","老王","\'007"\r\n"r2","Ada","\'=1+1"\r\n'
    assert "0 inserted, 0 updated" in await cli("tables", "import", "main", "people", "out.csv")
    assert await cli("tables", "show", "main") == "people: name | code\n  r1  老王 | 007\n  r2  Ada | =1+1\n"
    assert "unknown_slot" in await cli("tables", "fill", "other", code=1)
    assert '"people"' in await cli("tables", "export", "main", "folk", code=1)


async def test_a_fill_over_a_long_chat_shows_progress_and_goes_on_where_it_stopped(cli, tmp_path, monkeypatch):
    chat = [{"role": "user", "content": f"Meet crew-{n}. " + "Well. " * 20 * (n % 3)} for n in range(60)]
    (tmp_path / "main.json").write_text(json.dumps(chat))
    await cli("saves", "import", "main.json")
    read, outages = [], [40]

    def respond(request):
        names = re.findall(r"Meet (crew-\d+)", request.body["messages"][-1]["content"])
        if outages and f"crew-{outages[0]}" in names:
            return outages.pop() and fails("overloaded")
        if len(names) > 10:
            return says('{"operations": [', finish="length")
        read.extend(names)
        return json.dumps({"operations": [{"op": "insertRow", "table": "people", "name": name} for name in names]})

    async with Vendor() as vendor:
        vendor.responder = respond
        monkeypatch.setenv("DEEPSEEK_API_KEY", vendor.key)
        provider = f'[providers.deepseek]\nbase_url = "{vendor.url("deepseek")}"\nmax_context_tokens = 2000\n'
        (tmp_path / "bridge.toml").write_text(PEOPLE + provider)
        assert "run it again" in await cli("tables", "fill", "main", code=1)
        stopped = len(read)
        output = await cli("tables", "fill", "main")
        assert 0 < stopped <= 40 and f"{stopped}/60" in output and "60/60" in output
        assert "0 inserted" in await cli("tables", "fill", "main")
    assert read == [f"crew-{n}" for n in range(60)]
    assert all(request.tokens <= 2000 for request in vendor.requests)
    assert len(json.loads(await cli("tables", "show", "main", "--json"))["tables"][0]["rows"]) == 60


async def test_a_preset_joins_another_config_and_replaces_nothing(cli, tmp_path):
    await cli("tables", "export-preset", "-o", "crew.json")
    config = tmp_path / "bridge.toml"
    config.write_bytes("# 配置\r\n[tablet]\r\nbubble_cap = 9".encode("utf-16"))
    assert "1 of 1" in await cli("tables", "import-preset", "crew.json")
    assert config.read_bytes().startswith("# 配置\r\n[tablet]\r\nbubble_cap = 9\r\n".encode())
    assert await cli("tables", "export-preset") == (tmp_path / "crew.json").read_text()
    assert "0 of 1" in await cli("tables", "import-preset", "crew.json")
    for other in ('[tables.People]\ncolumns = ["x"]', 'tables = { pets = { columns = ["x"] } }'):
        config.write_text(other)
        await cli("tables", "import-preset", "crew.json", code=1)
        assert config.read_text() == other
