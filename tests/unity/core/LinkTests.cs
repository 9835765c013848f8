using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Threading.Tasks;
using Newtonsoft.Json.Linq;
using TabletBridge;
using static Harness;

static class LinkTests
{
    public static async Task A_message_whose_whole_turn_was_missed_does_not_wait_for_ever()
    {
        var player = new Player();
        await player.Client.Post("before");
        player.LoseIncoming = _ => true;
        var saying = player.Client.Say(Reply("missed"));
        await Until(() => player.ReceivedOf("turn.end").Count == 1);
        // A new epoch, so that the reconnect gets a snapshot.
        await new Player().Client.Retry();
        player.Cut();
        await saying;
        await Until(() => player.Client.Turns.Count == 0);
        Equal($"before|{Reply("missed")}|missed", player.Texts);
        Check(!(bool)player.ReceivedOf("welcome")[1]["resumed"]);
    }

    public static async Task The_events_of_the_bubble_list_rebuild_what_a_fresh_client_sees()
    {
        var player = new Player();
        var client = player.Client;
        var mirror = new List<Bubble>();
        client.Bubbles.Reset += () => mirror = client.Bubbles.ToList();
        client.Bubbles.Added += bubble => mirror.Add(bubble);
        client.Bubbles.Removed += bubble => mirror.Remove(bubble);
        client.Bubbles.Updated += bubble => mirror[mirror.FindIndex(each => each.Id == bubble.Id)] = bubble;
        client.Commands.Register("Ring", () => { });
        for (int i = 0; i < 55; i++) _ = client.Post($"line {i}");
        await client.Say(Reply("Before. [CMD:Ring()] After, 然后 more‖"));
        await Until(() => mirror.Count > 0 && mirror.Last().Text.EndsWith("more") && mirror.Last().Calls().Exists(call => call.Status == CallStatus.Ok));

        var fresh = new Player().Client;
        await Until(() => fresh.Bubbles.Count > 0);
        Equal(50, mirror.Count);
        Equal(Joined(fresh.Bubbles.Select(bubble => bubble.ToJson())), Joined(mirror.Select(bubble => bubble.ToJson())));
        Check((await client.Stop()).Cancelled == true);
        await Until(() => client.Turns.Count == 0);
        Equal(BubbleStatus.Cancelled, mirror.Last().Status);
    }

    public static async Task Frames_parts_and_values_from_a_later_bridge_do_no_harm()
    {
        var player = new Player();
        await player.Settle();
        player.Inject(JObject.Parse("{type: 'hologram', seq: 9000}"));
        player.Inject(JObject.Parse("{type: 'bubble.add', seq: 'soon'}"));
        player.Inject(JObject.Parse("{type: 'bubble.add', seq: 9001, x: 1, bubble: {id: 'b', role: 'ghost', text: 'a', parts: [{type: 'text', text: 'a'}, {type: 'video'}]}}"));
        player.Inject(JObject.Parse("{type: 'bubble.delta', seq: 9002, bubble_id: 'b', text: 'b'}"));
        player.Inject(JObject.Parse("{type: 'bubble.delta', seq: 9002, bubble_id: 'b', text: 'again'}"));
        player.Inject(JObject.Parse("{type: 'bubble.delta', seq: 9005, bubble_id: 'b', text: 'c'}"));
        await player.Settle();
        var bubble = player.Client.Bubbles.Single();
        Equal("abc Unrecognized a|video|bc", $"{bubble.Text} {bubble.Role} {Joined(bubble.Parts.Select(part => (part as TextPart)?.Text ?? part.Type))}");
        Holds("cannot be read", player.Faults.Single().Message);
    }

    public static async Task The_token_is_asked_for_at_each_connect_and_a_wrong_one_stops_the_retries()
    {
        var player = new Player(connect: false);
        var client = player.Client;
        int asked = 0;
        client.Options.Token = async () =>
        {
            await Task.Yield();
            return ++asked == 1 ? throw new Exception("login is down") : asked == 3 ? "wrong" : Given("BRIDGE_TOKEN");
        };
        client.Connect();
        await player.Settle();
        player.Cut(4002);
        await Until(() => client.State == ConnectionState.Refused);
        var kept = client.Post("kept");
        await Frames(50);
        Equal(3, asked);
        Check(!client.LastError.Retry);
        client.Connect();
        await kept;

        player.Cut(4001);
        await Until(() => client.State == ConnectionState.Refused);
        Equal("replaced", client.LastError.Code);
        client.Options.Url = "localhost:8765";
        client.Connect();
        await Until(() => client.LastError.Code == "bad_url");
    }

    public static async Task A_refusal_says_how_long_to_wait_and_a_result_waits_and_goes_again()
    {
        var player = new Player();
        player.Client.Commands.Register("Ring", () => { });
        JObject Busy(string type) => new TabletBridge.Frames.Error { Id = (string)player.SentOf(type)[0]["id"], Code = "too_fast", Retry = true, WaitS = 0.01 }.ToJson();
        await player.Settle();
        player.LoseOutgoing = frame => Player.Is(frame, "post") || (Player.Is(frame, "command.result") && player.SentOf("command.result").Count == 1);
        var posting = player.Client.Post("hasty");
        player.Inject(Busy("post"));
        Equal(0.01, (await Refusal(posting)).WaitSeconds);

        var asking = player.Client.Ask(Reply("[CMD:Ring()]"));
        await Until(() => player.SentOf("command.result").Count == 1);
        player.Inject(Busy("command.result"));
        Equal(CallStatus.Ok, (await asking).Calls().Single().Status);
        Equal(1, player.SentOf("hello").Count);
    }

    public static async Task A_request_that_is_too_long_or_deep_fails_alone_and_an_error_with_no_id_fails_none()
    {
        var player = new Player();
        var client = player.Client;
        Equal("text_too_long", (await Refusal(client.Say(new string('x', 9000)))).Code);
        Equal("too_deep", (await Refusal(client.SetFact("deep", Json.Parse(new string('[', 60) + new string(']', 60))))).Code);

        var posting = client.Post("after");
        player.Inject(JObject.Parse("{type: 'error', id: null, code: 'bad_frame', message: 'Whose?'}"));
        await posting;
        Equal("Whose?", player.Faults.Last().Message);
        Check(player.Sent.Skip(1).All(frame => frame.Properties().First().Name == "id"));
        Equal(0, client.Turns.Count);
    }

    public static async Task A_link_that_falls_silent_is_replaced()
    {
        var player = new Player();
        await player.Settle();
        player.Client.Options.SilenceSeconds = 0.05;
        player.LoseOutgoing = _ => true;
        player.Client.StateChanged += _ =>
        {
            player.LoseOutgoing = frame => false;
            player.Client.Options.SilenceSeconds = 30;
        };
        await player.Client.Post("through");
        Equal(2, player.SentOf("hello").Count);
    }

    public static async Task An_idle_link_that_dies_silently_is_replaced()
    {
        var player = new Player();
        await player.Settle();
        player.Client.Options.SilenceSeconds = 0.05;
        player.LoseIncoming = _ => true;
        await Until(() => player.Client.State == ConnectionState.Connecting);
        Holds("no answer", player.Client.LastError.Message);
    }

    public static async Task Retries_back_off()
    {
        var client = new Player(connect: false).Client;
        var watch = Stopwatch.StartNew();
        var attempts = new List<double>();
        (client.Options.FirstRetrySeconds, client.Options.MaxRetrySeconds) = (0.01, 10);
        client.Options.Transport = _ =>
        {
            attempts.Add(watch.Elapsed.TotalSeconds);
            throw new Exception("no network");
        };
        client.Connect();
        await Until(() => attempts.Count == 7);
        Check(attempts[6] - attempts[5] >= 0.15, Joined(attempts));
        Equal(ConnectionState.Connecting, client.State);
        Holds("no network", client.LastError.Message);
    }

    public static async Task A_game_that_stands_still_misses_nothing()
    {
        var player = new Player();
        await player.Settle();
        player.Pumping = false;
        var other = new Player();
        await other.Client.Ask(Reply("Meanwhile."));
        Equal("", player.Texts);
        player.Pumping = true;
        await Until(() => player.Texts == other.Texts);
        Equal(1, player.SentOf("hello").Count);
    }

    public static async Task Changing_the_slot_shows_that_slot_and_sends_nothing_of_the_other_into_it()
    {
        var player = new Player();
        await player.Client.Post("first");
        player.LoseOutgoing = frame => Player.Is(frame, "post");
        var lost = player.Client.Post("lost");
        player.Client.Slot = Slot + "二";
        player.LoseOutgoing = _ => false;
        Equal("abandoned", (await Refusal(lost)).Code);
        await player.Client.Post("second");
        Equal("second", player.Texts);
        player.Client.Slot = Slot;
        await Until(() => player.Texts == "first");
    }
}
