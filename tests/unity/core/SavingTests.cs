using System;
using System.Collections;
using System.Linq;
using System.Threading.Tasks;
using Newtonsoft.Json.Linq;
using TabletBridge;
using static Harness;

static class SavingTests
{
    static string CheckpointOf(string saved) => (string)JObject.Parse(saved)["checkpoint"];

    static string Statuses(TabletClient client) => Joined(client.Bubbles.SelectMany(bubble => bubble.Calls()).Select(call => call.Status));

    public static async Task A_save_agrees_with_the_world_before_inside_during_and_after_a_command()
    {
        var player = new Player();
        var client = player.Client;
        var gate = new TaskCompletionSource<bool>();
        string inside = null, after = null;
        client.Commands.Register("Give", async () =>
        {
            inside = client.SaveState();
            await gate.Task;
        });
        client.CallFinished += _ => after = client.SaveState();
        string before = client.SaveState();
        var asking = client.Ask(Reply("[CMD:Give()]"));
        await Until(() => inside != null);
        await player.Settle();
        string during = client.SaveState();
        gate.SetResult(true);
        await asking;

        foreach (var (saved, expected) in new[] { (before, ""), (inside, "Unknown"), (during, "Unknown"), (after, "Ok") })
        {
            await client.LoadState(saved);
            Equal(expected, Statuses(client));
            await client.LoadState(client.SaveState());
            Equal(expected, Statuses(client));
        }
        Equal(1, player.ReceivedOf("command.call").Count);
    }

    public static async Task An_autosave_as_a_command_ends_keeps_its_result_though_the_bridge_moved_on_meanwhile()
    {
        foreach (bool reconnect in new[] { false, true })
        {
            var player = new Player(Slot + reconnect);
            var client = player.Client;
            var gate = new TaskCompletionSource<bool>();
            string saved = null;
            client.Commands.Register("Give", async () => await gate.Task);
            client.CallFinished += _ => saved = client.SaveState();
            await client.Say(Reply("[CMD:Give()]"));
            await Until(() => player.ReceivedOf("command.call").Count == 1);
            await client.SetFact("meanwhile", 1);
            if (reconnect)
            {
                // With an epoch that the bridge does not know, the client cannot resume and gets a snapshot.
                player.Inject(JObject.Parse("{type: 'snapshot', epoch: 'other', seq: 1, checkpoint: '', bubbles: [], turns: [], contacts: [], reason: 'hello'}"));
                player.Cut();
                await Until(() => player.ReceivedOf("snapshot").Count == 2);
            }
            gate.SetResult(true);
            await Until(() => saved != null && player.ReceivedOf("turn.end").Count == 1);
            await client.LoadState(saved);
            Equal("Ok", Statuses(client));
        }
    }

    public static async Task A_save_made_while_a_call_is_lost_on_the_link_does_not_say_that_it_ran()
    {
        var player = new Player();
        var client = player.Client;
        client.Commands.Register("Give", () => { });
        player.LoseIncoming = frame => Player.Is(frame, "command.call");
        _ = client.Say(Reply("[CMD:Give()]"));
        await Until(() => player.ReceivedOf("command.call").Count == 1);
        await client.SetFact("later", 1);
        string saved = client.SaveState();
        player.Cut();
        await Until(() => client.Turns.Count == 0);
        Equal("Ok", Statuses(client));
        await client.LoadState(saved);
        Equal("Unknown", Statuses(client));
    }

    public static async Task A_save_in_mid_reply_holds_the_words_that_the_bridge_was_asked_to_keep()
    {
        var client = new Player().Client;
        await client.Say(Reply("So far 你好‖"));
        await Until(() => client.Bubbles.Last().Text == "So far 你好");
        await client.SaveStreamedText();
        await client.LoadState(client.SaveState());
        Equal("So far 你好 Cancelled", $"{client.Bubbles.Last().Text} {client.Bubbles.Last().Status}");
    }

    public static async Task What_the_game_told_an_absent_bridge_travels_in_the_save()
    {
        var player = new Player();
        await player.Client.Post("one");
        player.Client.Disconnect();
        _ = player.Client.SetFact("quest", "done");
        _ = player.Client.Post("two");
        _ = player.Client.ConfigureProvider("deepseek", "sk-never-saved");
        string saved = player.Client.SaveState();
        player.Client.Dispose();
        Check(!saved.Contains("sk-never"));

        var next = new Player(connect: false);
        int runs = 0;
        next.Client.Commands.Register("Reward", () => { runs++; }, new TabletCommandAttribute { When = new[] { "quest=done" } });
        _ = next.Client.LoadState(saved);
        Equal(CheckpointOf(saved), CheckpointOf(next.Client.SaveState()));
        next.Client.Connect();
        await next.Settle();
        Equal("one|two", next.Texts);
        await next.Client.Ask(Reply("[CMD:Reward()]"));
        Equal(1, runs);
    }

    public static async Task A_post_is_in_a_save_exactly_once_whenever_the_save_is_made()
    {
        var player = new Player();
        var client = player.Client;
        await client.Post("zero");
        var saves = new System.Collections.Generic.List<string>();
        // Runs before each frame is applied, so there is a save between any two frames.
        player.LoseIncoming = _ =>
        {
            saves.Add(client.SaveState());
            return false;
        };
        await Task.WhenAll(client.Post("one"), client.Post("two"), client.Post("three"));
        player.LoseIncoming = _ => false;
        Check(saves.Count >= 6);
        foreach (string saved in saves)
        {
            await client.LoadState(saved);
            await player.Settle();
            Equal("zero|one|two|three", player.Texts);
        }
    }

    public static async Task While_a_load_is_in_flight_no_call_runs_and_nothing_of_the_old_play_shows()
    {
        var player = new Player();
        var client = player.Client;
        int runs = 0;
        client.Commands.Register("Give", () => { runs++; });
        await client.Post("kept");
        string saved = client.SaveState();
        player.LoseIncoming = frame => Player.Is(frame, "command.call");
        _ = client.Say(Reply("[CMD:Give()]"));
        await Until(() => player.ReceivedOf("command.call").Count == 1);

        player.LoseOutgoing = _ => true;
        var unsent = client.Say("abandoned words");
        var loading = client.LoadState(saved);
        var following = client.Post("after");
        client.Changed += () => Check(!player.Texts.Contains("play") && (!client.IsLoading || CheckpointOf(client.SaveState()).StartsWith(CheckpointOf(saved))));
        player.Cut();
        await Task.WhenAll(loading, following);

        Equal(2, player.ReceivedOf("command.call").Count);
        Equal("kept|after", player.Texts);
        Equal("abandoned", (await Refusal(unsent)).Code);
        Equal(0, runs + player.Faults.Count);
    }

    public static async Task Two_loads_at_once_end_on_the_last()
    {
        var player = new Player();
        var client = player.Client;
        await client.Post("one");
        await client.Post("two");
        string second = client.SaveState();

        var overtaken = client.NewGame();
        await client.LoadState(second);
        Equal("abandoned", (await Refusal(overtaken)).Code);
        Equal("one|two", player.Texts);
    }

    public static async Task A_load_stops_a_running_coroutine_but_not_the_one_that_loads()
    {
        var player = new Player();
        var client = player.Client;
        bool moving = false, loaded = false;
        IEnumerator Slide()
        {
            try
            {
                for (moving = true; ;) yield return null;
            }
            finally
            {
                moving = false;
            }
        }
        IEnumerator Restart()
        {
            Check(moving);
            _ = client.NewGame();
            Equal("", CheckpointOf(client.SaveState()));
            yield return null;
            loaded = true;
        }
        client.Commands.Register("Slide", Slide);
        client.Commands.Register("Restart", Restart);
        _ = client.Say(Reply("[CMD:Slide()][CMD:Restart()]"));
        await Until(() => loaded && !client.IsLoading);
        Check(!moving);
        Equal(0, client.Bubbles.Count + client.Turns.Count + player.SentOf("command.result").Count + player.Faults.Count);
    }

    public static async Task A_foreign_or_damaged_save_is_refused_and_play_goes_on()
    {
        var elsewhere = new Player(Slot + "b").Client;
        await elsewhere.Post("elsewhere");
        var player = new Player();
        var client = player.Client;
        await client.Post("here");
        string good = client.SaveState();

        foreach (string damaged in new[] { good.Substring(0, good.Length - 5), "{}", "[1]", "not a save", "{\"tablet\":1,\"checkpoint\":\"\",\"unsent\":[{\"type\":\"slot.delete\"}]}" })
            Equal("bad_save", Thrown<TabletException>(() => client.LoadState(damaged)).Code);
        Holds("newer version", Thrown<TabletException>(() => client.LoadState("{\"tablet\":2}")).Message);
        Equal("here", player.Texts);

        Equal("unknown_checkpoint", (await Refusal(client.LoadState(elsewhere.SaveState()))).Code);
        await Until(() => player.Texts == "here");
        Equal(good, client.SaveState());
        foreach (string asSaved in new[] { "\uFEFF" + good + "\r\n", JObject.Parse(good).ToString(), CheckpointOf(good), CheckpointOf(good) + "~+9d2e" })
        {
            await client.NewGame();
            await client.LoadState(asSaved);
            Equal("here", player.Texts);
        }
    }

    public static async Task A_result_that_a_save_names_reaches_the_bridge_before_the_load_of_that_save()
    {
        var player = new Player();
        var client = player.Client;
        client.Commands.Register("Give", client.Disconnect);
        _ = client.Say(Reply("[CMD:Give()]"));
        await Until(() => client.State == ConnectionState.Offline);
        string saved = client.SaveState();
        var loading = client.LoadState(saved);
        Equal(saved, client.SaveState());
        client.Connect();
        await loading;
        Equal("Ok", Statuses(client));
    }

    public static async Task A_save_made_during_the_load_of_another_still_holds_its_post_once()
    {
        var player = new Player();
        var client = player.Client;
        await player.Settle();
        player.LoseIncoming = frame => Player.Is(frame, "ok");
        _ = client.Post("Once.");
        await Until(() => player.Texts == "Once." && Player.Is(player.Received.Last(), "ok"));
        player.LoseIncoming = _ => false;
        _ = client.LoadState(client.SaveState());
        await client.LoadState(client.SaveState());
        await player.Settle();
        Equal("Once.", player.Texts);
    }

    public static async Task What_follows_a_conversation_that_cannot_be_imported_counts_in_the_old_play()
    {
        var player = new Player();
        await player.Client.Post("before");
        var loading = player.Client.LoadConversation("{\"tablet\":1,\"checkpoint\":\"\",\"pages\":[\"torn\"]}");
        await player.Client.Post("after");
        await Refusal(loading);
        await Until(() => player.Texts == "before|after");
    }

    public static async Task A_conversation_saved_just_before_a_posts_answer_holds_the_post_once_in_another_slot()
    {
        var player = new Player();
        await player.Settle();
        Task<string> saving = null;
        player.LoseIncoming = frame =>
        {
            if (Player.Is(frame, "ok")) saving ??= player.Client.SaveConversation();
            return false;
        };
        await player.Client.Post("Once.");
        var other = new Player(Slot + "b");
        await other.Client.LoadConversation(await saving);
        await other.Settle();
        Equal("Once.", other.Texts);
    }

    public static async Task Facts_from_before_another_clients_load_stay_out_of_the_new_play_and_its_saves()
    {
        var player = new Player();
        await player.Client.Post("old");
        // Out of the Pump that ended that task, which would send the fact at once.
        await Frames(1);
        _ = player.Client.SetFact("stale", 1);
        player.Inject(JObject.Parse("{type: 'snapshot', epoch: 'e', seq: 1, play: 'other', checkpoint: '', bubbles: [], turns: [], reason: 'load'}"));
        player.Client.Pump();
        Check(!player.Client.SaveState().Contains("stale"));
        Equal((string)player.ReceivedOf("snapshot")[0]["play"], (string)player.SentOf("state.set").Single()["play"]);
    }

    public static async Task A_whole_conversation_moves_to_another_slot_in_several_pages()
    {
        var player = new Player();
        var random = new Random(1);
        for (int i = 0; i < 80; i++) _ = player.Client.Post(string.Concat(Enumerable.Range(0, 4000).Select(_ => (char)random.Next(0x4e00, 0x9fa5))));
        await player.Client.Post("Remember me.");
        string texts = player.Texts;
        var saving = player.Client.SaveConversation();
        _ = player.Client.NewGame();
        string saved = await saving;
        Check(JObject.Parse(saved)["pages"].Count() > 1);

        var other = new Player(Slot + "b");
        await other.Client.LoadConversation(saved);
        Equal(texts, other.Texts);
        Equal(81, (await other.Client.GetHistory(limit: 200)).Bubbles.Count);

        var erasing = other.Client.DeleteSlot();
        await Task.WhenAll(other.Client.NewGame(), erasing);
        Equal("unknown_checkpoint", (await Refusal(other.Client.LoadState(CheckpointOf(saved)))).Code);
    }
}
