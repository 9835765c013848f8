using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using TabletBridge;
using static Harness;

static class ParallelTests
{
    static async Task<TabletClient> WithAdaAndNova()
    {
        var client = new Player().Client;
        await Task.WhenAll(client.SetContact("ada"), client.SetContact("nova"));
        return client;
    }

    static string Last(TabletClient client, string contact) => client.Bubbles.LastOrDefault(bubble => bubble.Contact == contact)?.Text;

    public static async Task Stop_and_retry_touch_their_own_thread_alone()
    {
        var client = await WithAdaAndNova();
        await Task.WhenAll(client.Say(Reply("Ada 一‖"), "ada"), client.Say(Reply("Nova 二‖"), "nova"), client.Say(Reply("Mine 三‖")));
        await Until(() => Last(client, "ada") == "Ada 一" && Last(client, "nova") == "Nova 二" && Last(client, "default") == "Mine 三");
        await client.Stop("ada");
        await client.Retry(client.Bubbles.First(bubble => bubble.Contact == "ada").Id, Reply("Again."));
        await Until(() => Last(client, "ada") == "Again." && client.RunningTurn("ada") == null);
        Equal("Mine 三|Nova 二", Joined(client.Bubbles.Where(bubble => bubble.Status == BubbleStatus.Streaming).Select(bubble => bubble.Text).OrderBy(text => text)));
        Check((await client.Stop()).Cancelled == true);
        Equal(0, client.Turns.Count);
    }

    public static async Task A_slow_command_holds_up_its_own_thread_and_every_save_agrees_with_the_world()
    {
        var client = await WithAdaAndNova();
        var gates = new Dictionary<string, TaskCompletionSource<bool>>();
        var saves = new List<(string Saved, string Expected)>();
        client.Commands.Register("Give", (TabletCall call) => (gates[call.Contact] = new TaskCompletionSource<bool>()).Task);
        await Task.WhenAll(client.Say(Reply("[CMD:Give()]"), "ada"), client.Say(Reply("[CMD:Give()]"), "nova"));
        await Until(() => gates.Count == 2);
        saves.Add((client.SaveState(), "ada Unknown|nova Unknown"));

        gates["nova"].SetResult(true);
        await Until(() => client.Turns.All(turn => turn.Contact == "ada"));
        await client.Retry(client.Bubbles.First(bubble => bubble.Contact == "nova").Id);
        // A retry's turn starts after its answer, so one more round trip has to pass.
        await client.GetHistory(limit: 1);
        await Until(() => client.Turns.All(turn => turn.Contact == "ada"));
        saves.Add((client.SaveState(), "ada Unknown|nova Ok"));

        client.CallFinished += _ => saves.Add((client.SaveState(), "ada Ok|nova Ok"));
        gates["ada"].SetResult(true);
        await Until(() => client.Turns.Count == 0);
        Equal("3 2", $"{saves.Count} {client.RecentCalls.Count}");
        foreach (var (saved, expected) in saves)
        {
            await client.LoadState(saved);
            Equal(expected, Joined(client.Bubbles.SelectMany(bubble => bubble.Calls().Select(call => $"{bubble.Contact} {call.Status}")).OrderBy(text => text)));
        }
    }
}
