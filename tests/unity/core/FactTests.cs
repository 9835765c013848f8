using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using Newtonsoft.Json.Linq;
using TabletBridge;
using TabletBridge.Frames;
using static Harness;

static class FactTests
{
    static async Task<string> Held(TabletClient client) => Json.Text((await client.Send(new StateGet())).Values);

    static string SentValues(Player player) => Joined(player.SentOf("state.set").Select(frame => Json.Text(frame["values"])));

    public static async Task Facts_are_merged_go_ahead_of_a_message_and_a_result_and_are_not_repeated()
    {
        var player = new Player();
        var client = player.Client;
        client.Commands.Register("Open", () => { client.SetFact("open", true); }, new TabletCommandAttribute { When = new[] { "x=599" } });
        await player.Settle();
        int before = player.Sent.Count;
        var first = client.SetFact("x", -1);
        for (int x = 0; x < 600; x++) _ = client.SetFact("x", x);
        await client.Ask(Reply("[CMD:Open()]"));
        await first;
        Equal("state.set|say|state.set|command.result", Joined(player.Sent.Skip(before).Select(frame => frame["type"])));

        await client.SetFact("bag", new[] { "key" });
        await client.SetFact("bag", new[] { "key" });
        _ = client.SetFact("bag", null);
        await client.SetFact("bag", new[] { "key" });
        await client.SetFact("bag", new[] { "key" }, hidden: true);
        Equal("{'x':599}|{'open':true}|{'bag':['key']}|{'bag':['key']}".Replace('\'', '"'), SentValues(player));
    }

    public static async Task A_changing_fact_is_unneeded_until_another_client_joins()
    {
        var client = new Player().Client;
        async Task<bool?> Unneeded(int x)
        {
            _ = client.SetFact("x", -1);
            var set = client.SetFact("x", x);
            await client.GetHistory();
            return (await set).Unneeded;
        }
        await client.GetHistory();
        Equal(true, await Unneeded(1) == true);
        await new Player().Client.GetHistory();
        Equal(true, await Unneeded(2) == null);
    }

    public static async Task The_same_value_is_sent_again_when_something_else_may_have_changed_it()
    {
        TabletClient client = new Player().Client, other = new Player().Client;
        async Task WhileAway()
        {
            client.Disconnect();
            await other.SetFact("lamp", "off");
            client.Connect();
        }
        await other.GetHistory();
        await client.SetFact("lamp", "on");
        var raw = new StateSet { Values = new JObject { ["lamp"] = "off" } };
        foreach (var change in new Func<Task>[] { client.NewGame, other.NewGame, () => other.SetFact("lamp", null), () => client.Send(raw), WhileAway })
        {
            await change();
            await Until(() => client.State != ConnectionState.Online || client.SaveState() == other.SaveState());
            await client.SetFact("lamp", "on");
            Equal("{\"lamp\":\"on\"}", await Held(other));
        }
    }

    public static async Task Unsent_facts_travel_in_a_save_go_with_a_load_and_do_not_fail_with_a_bad_one()
    {
        var player = new Player();
        var client = player.Client;
        await client.Post("start");
        _ = client.SetFact("x", 1);
        string saved = client.SaveState();
        var abandoned = client.SetFact("y", 2);
        await client.LoadState(saved);
        Equal("abandoned", (await Refusal(abandoned)).Code);

        var good = client.SetFact("a", 1);
        var bad = client.SetFact("deep", Json.Parse(new string('[', 60) + new string(']', 60)));
        await Task.WhenAll(good, client.SetFact("b", 2));
        Equal("too_deep", (await Refusal(bad)).Code);
        Equal("{'x':1,'a':1,'b':2}".Replace('\'', '"'), await Held(client));

        _ = client.SetFact("last", 1);
        client.Dispose();
        Holds("last", SentValues(player));
    }

    public static async Task A_minute_at_60_Hz_stays_far_below_a_hosted_bridges_600_frames()
    {
        foreach (var (inTurn, fewest, most) in new[] { (false, 110, 132), (true, 200, 252) })
        {
            double now = 0;
            var frames = new List<(double At, JObject Values)>();
            var facts = new FactQueue(() => now, (frame, _, __) => frames.Add((now, frame.Values)), null);
            for (int tick = 0; tick < 3600; now = ++tick / 60.0)
            {
                _ = facts.Set("x", tick, false, null);
                _ = facts.Set("door", now >= 31 ? "open" : "shut", false, null);
                facts.Pump(canSend: true, inTurn);
            }
            Check(fewest <= frames.Count && frames.Count <= most, frames.Count);
            Equal("0|62", Joined(frames.Where(frame => frame.Values["door"] != null).Select(frame => (int)(frame.At * 2))));
        }
        await Task.Yield();
    }
}
