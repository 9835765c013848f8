using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Newtonsoft.Json.Linq;
using TabletBridge;
using static Harness;

static class CommandTests
{
    enum Room { Attic, Cellar }

    class Lamps
    {
        public string Seen;

        [TabletCommand("dim_lights", "Lower the lights.", Confirm = false, When = new[] { "power", "deck=2", "mood=calm" }, MaxUses = 3, CooldownSeconds = 1.5, TimeoutSeconds = 9, NoMemory = true, Aliases = new[] { "dim" })]
        void Dim([Describe("Where.")] Room room, [Between(0.1f, 1)] float level, [AllowedBy("tints")] string tint, List<int> ids, [OneOf("a", "b")] string[] tags, long? wait, TabletCall call, [Between(0, 100)] int percent = 30, Room? also = Room.Cellar, CancellationToken stop = default) =>
            Seen = FormattableString.Invariant($"{room} {level} {tint} {Joined(ids)} {Joined(tags)} {wait == null} {call.Contact} {percent} {also} {stop.CanBeCanceled}");
    }

    class Door
    {
        [TabletKey] public int id;
        public int Opened;

        [TabletCommand("Open a door.")]
        protected virtual void OpenDoor() => Opened++;
    }

    class HeavyDoor : Door
    {
        protected override void OpenDoor() => Opened += 10;
    }

    class Loop
    {
        public Loop Next;
    }

    class Half
    {
        [TabletCommand] public void Fine() { }
        [TabletCommand] public void Broken(Uri where) { }
    }

    public static async Task A_signature_gives_the_schema_and_gets_typed_arguments()
    {
        var client = new Player().Client;
        var lamps = new Lamps();
        client.Commands.Register(lamps);
        var expected = JObject.Parse(@"{name: 'dim_lights', description: 'Lower the lights.', confirm: false, when: {power: true, deck: 2, mood: 'calm'},
            allowed: {tint: 'tints'}, max_uses: 3, cooldown_s: 1.5, no_memory: true, timeout_s: 9.0, aliases: ['dim'],
            parameters: {type: 'object', additionalProperties: false, required: ['room', 'level', 'tint', 'ids', 'tags'], properties: {
                room: {type: 'string', enum: ['Attic', 'Cellar'], description: 'Where.'}, level: {type: 'number', minimum: 0.1, maximum: 1},
                tint: {type: 'string'}, ids: {type: 'array', items: {type: 'integer'}}, tags: {type: 'array', items: {type: 'string', enum: ['a', 'b']}},
                wait: {type: 'integer'}, percent: {type: 'integer', minimum: 0, maximum: 100, default: 30},
                also: {type: 'string', enum: ['Attic', 'Cellar'], default: 'Cellar'}}}}");
        var spec = client.Commands.Specs.Single().ToJson();
        Check(JToken.DeepEquals(expected, spec), spec);

        const string tag = "[CMD:dim(room=Attic, level=0.1, tint=\"2024-01-02T03:04:05Z\", ids=[1, 2], tags=[\"b\"])]";
        Equal(CallStatus.Refused, (await client.Ask(Reply(tag))).Calls().Single().Status);
        _ = client.SetFact("power", true);
        _ = client.SetFact("deck", 2, hidden: true);
        _ = client.SetFact("mood", "calm");
        _ = client.SetFact("tints", new[] { "2024-01-02T03:04:05Z" });
        await client.Ask(Reply(tag));
        Equal("Attic 0.1 2024-01-02T03:04:05Z 1|2 b True default 30 Cellar True", lamps.Seen);
    }

    public static async Task Every_kind_of_method_answers_on_the_main_thread()
    {
        var player = new Player();
        var commands = player.Client.Commands;
        var threads = new HashSet<int> { Thread.CurrentThread.ManagedThreadId };
        T Here<T>(T value)
        {
            threads.Add(Thread.CurrentThread.ManagedThreadId);
            return value;
        }
        IEnumerator Inner()
        {
            yield return Task.Run(() => { });
            yield return CommandOutcome.Ok(Here("deep"), "short");
        }
        IEnumerator Outer()
        {
            yield return null;
            yield return Inner();
            throw new Exception("An outcome ends the coroutine.");
        }
        player.Client.Changed += () => Here(0);
        commands.Register("Void", () => { Here(0); });
        commands.Register("Value", (int n) => Here(new { twice = 2 * n, room = Room.Attic, part = 0.1f, name = "门😀" }));
        commands.Register("Task", async () => { await Task.Run(() => { }); Here(0); });
        commands.Register("TaskValue", async () => { await Task.Yield(); return Here(7); });
        commands.Register("Coroutine", Outer);
        commands.Register(new CommandSpec { Name = "Data", Parameters = JObject.Parse("{type: 'object', properties: {x: {type: 'string'}}}") }, call => call.Args["x"]);

        var reply = await player.Client.Ask(Reply("[CMD:Void()][CMD:Value(4)][CMD:Task()][CMD:TaskValue()][CMD:Coroutine()][CMD:Data(x=hi)]"));
        Check(reply.Calls().All(call => call.Status == CallStatus.Ok));
        Equal("|{\"twice\":8,\"room\":\"Attic\",\"part\":0.1,\"name\":\"门😀\"}||7|\"deep\"|\"hi\"", Joined(reply.Calls().Select(call => call.Value == null ? "" : Json.Text(call.Value))));
        Check(player.SentOf("command.result").Any(result => (string)result["memory_text"] == "short"));
        Equal(1, threads.Count);
        Equal(0, player.Faults.Count);
        Check(await Task.Run(() => Thrown<InvalidOperationException>(() => player.Client.Say("hello")) != null));
    }

    public static async Task A_refusal_reaches_the_model_and_an_exception_only_the_log()
    {
        var player = new Player();
        var client = player.Client;
        bool cleanedUp = false;
        IEnumerator Breaks()
        {
            yield return null;
            throw new Exception("secret three");
        }
        IEnumerator Outer()
        {
            try { yield return Breaks(); }
            finally { cleanedUp = true; }
        }
        client.Commands.Register("Returned", () => CommandOutcome.Refuse("welded shut"));
        client.Commands.Register("Thrown", new Action(() => throw new CommandRefusedException("no power")));
        client.Commands.Register("Sync", new Action(() => throw new Exception("secret one")));
        client.Commands.Register("Async", async () => { await Task.Yield(); throw new Exception("secret two"); });
        client.Commands.Register("Coroutine", Outer);
        client.Commands.Register("Count", (int n) => n);
        client.Bubbles.Added += bubble => throw new Exception("listener");

        var reply = await client.Ask(Reply("[CMD:Returned()][CMD:Thrown()][CMD:Sync()][CMD:Async()][CMD:Coroutine()][CMD:Count(99999999999)]"));
        Equal(6, reply.Calls().Count(call => call.Status == CallStatus.Failed));
        foreach (string told in new[] { "welded shut", "no power", "out of range" }) Holds(told, reply.Text);
        Check(!reply.Text.Contains("secret") && cleanedUp);
        Equal("listener|listener|secret one|secret three|secret two", Joined(player.Faults.Select(error => error.Message).OrderBy(text => text)));
        Equal(1, player.SentOf("hello").Count);
    }

    public static async Task A_command_whose_result_cannot_be_sent_still_counts_as_done()
    {
        var player = new Player();
        var loop = new Loop();
        loop.Next = loop;
        player.Client.Commands.Register("Loop", () => loop);
        player.Client.Commands.Register("Huge", () => new string('x', 2 << 20));
        player.Client.Commands.Register("Large", () => new string('x', 100 << 10));
        player.Client.Commands.Register("Odd", () => double.NaN);
        var reply = await player.Client.Ask(Reply("[CMD:Loop()][CMD:Huge()][CMD:Large()][CMD:Odd()]"));
        Equal("Ok|Ok|Ok|Ok", Joined(reply.Calls().Select(call => call.Status)));
    }

    public static async Task A_bad_signature_is_reported_at_registration_with_its_fix()
    {
        var commands = new Player(connect: false).Client.Commands;
        string Problem(Action register) => Thrown<CommandSignatureException>(register).Message;
        async void Forgotten() => await Task.Yield();
        void Ranged([Between(1, 2)] string word) { }
        void Outside([Between(1, 2)] int n = 5) { }

        Holds("Half.Broken cannot be a tablet command: where is a Uri. Use a number", Problem(() => commands.Register(new Half())));
        Holds("Return Task", Problem(() => commands.Register("A", Forgotten)));
        Holds("YieldAwaitable is not supported", Problem(() => commands.Register("A", () => Task.Yield())));
        Holds("not a number", Problem(() => commands.Register<string>("A", Ranged)));
        Holds("default of n", Problem(() => commands.Register<int>("A", Outside)));
        Holds("ASCII letters", Problem(() => commands.Register("开门", () => { })));
        Holds("fact=value", Problem(() => commands.Register("A", () => { }, new TabletCommandAttribute { When = new[] { "hp=>3" } })));
        Holds("no method with", Problem(() => commands.Register(new object())));
        Equal(0, commands.Specs.Count);
        commands.Register(new Door());
        Holds("Door.OpenDoor has the name OpenDoor", Problem(() => commands.Register("open_door", (string id) => { })));
        await Task.Yield();
    }

    public static async Task A_repeatable_command_with_a_dotted_name_runs_up_to_its_cap_for_a_turn()
    {
        var player = new Player();
        var commands = player.Client.Commands;
        int rolls = 0;
        commands.Register("dice.roll", () => { rolls++; }, new TabletCommandAttribute { Repeatable = true, MaxPerTurn = 6 });
        commands.Register("SelfDestruct", () => { }, new TabletCommandAttribute { OnlyIfAsked = true });
        Check(commands.Specs.Single(spec => spec.OnlyIfAsked).Name == "SelfDestruct");
        Holds("has the name dice.roll", Thrown<CommandSignatureException>(() => commands.Register("dice_roll", () => { })).Message);

        await player.Client.Ask(Reply(string.Concat(Enumerable.Repeat("[CMD:dice_roll()]", 7))));
        Equal(6, rolls);
    }

    public static async Task Many_doors_share_one_command_and_a_doubtful_call_opens_none()
    {
        var player = new Player();
        var client = player.Client;
        Door[] doors = { new Door { id = 1 }, new HeavyDoor { id = 2 }, new Door { id = 3 }, new Door { id = 3 } };
        var registrations = doors.Select(door => client.Commands.Register(door)).ToList();

        var reply = await client.Ask(Reply("[CMD:OpenDoor(2)][CMD:OpenDoor(3)][CMD:OpenDoor(9)]"));
        Equal("0|10|0|0", Joined(doors.Select(door => door.Opened)));
        Holds("Use one of: 1, 2, 3.", reply.Text);
        Holds("Give each its own id", player.Faults.Single().Message);

        registrations[3].Dispose();
        await client.Ask(Reply("[CMD:OpenDoor(3)]"));
        Equal("0|10|1|0", Joined(doors.Select(door => door.Opened)));
        Equal(1, player.SentOf("commands.set").Count);

        registrations.ForEach(each => each.Dispose());
        Equal(CallStatus.Refused, (await client.Ask(Reply("[CMD:OpenDoor(1)]"))).Calls().Single().Status);
    }

    public static async Task A_command_that_withdraws_itself_still_has_its_result_heard()
    {
        var player = new Player();
        IDisposable once = null;
        once = player.Client.Commands.Register("Once", async () =>
        {
            once.Dispose();
            await player.Settle();
            return "used up";
        });
        Holds("used up", (await player.Client.Ask(Reply("[CMD:Once()]"))).Text);
        Equal(CallStatus.Refused, (await player.Client.Ask(Reply("[CMD:Once()]"))).Calls().Single().Status);
    }

    public static async Task A_repeated_call_joins_the_running_one_or_is_answered_from_memory()
    {
        var player = new Player();
        var gate = new TaskCompletionSource<int>();
        int runs = 0;
        player.Client.Commands.Register("Pay", () => { runs++; return gate.Task; });
        var asking = player.Client.Ask(Reply("[CMD:Pay()]"));
        await Until(() => runs == 1);
        player.Cut();
        await Until(() => player.ReceivedOf("command.call").Count == 2);
        Equal(0, player.SentOf("command.result").Count);

        player.LoseOutgoing = frame => Player.Is(frame, "command.result");
        gate.SetResult(50);
        await Until(() => player.SentOf("command.result").Count == 1);
        player.Cut();
        Equal(50, (int)(await asking).Calls().Single().Value);
        Equal(1, player.SentOf("command.result").Select(result => (string)result["id"]).Distinct().Count());

        int answers = player.SentOf("command.result").Count;
        player.Inject(player.ReceivedOf("command.call")[0]);
        await Until(() => player.SentOf("command.result").Count > answers);
        Equal(50, (int)player.SentOf("command.result").Last()["value"]);
        Equal(1, runs);
    }

    public static async Task A_paused_game_gets_its_call_afterwards_even_across_a_reconnect()
    {
        var player = new Player();
        var client = player.Client;
        int runs = 0;
        client.Commands.Register("Ring", () => { runs++; });
        client.Paused = true;
        var asking = client.Ask(Reply("[CMD:Ring()]"));
        await Until(() => client.Bubbles.Any(bubble => bubble.Calls().Count > 0));
        player.Cut();
        await player.Settle();
        Equal(0, runs);
        client.Paused = false;
        Equal(CallStatus.Ok, (await asking).Calls().Single().Status);
        Equal(1, runs);
    }
}
