using System;
using System.Collections.Generic;
using System.Threading.Tasks;
using TabletBridge;
using static Harness;

static class GenerateTests
{
    enum Move { Fight, Flee }

    struct Clue
    {
        [OneOf("knife", "rope")] public string Item { get; set; }
    }

    sealed class Verdict
    {
        [Describe("Whether it names the cook.")] public bool Guilty = false;
        [Between(0, 10)] public int Score = 0;
        public Move? Next = null;
        public List<Clue> Clues = null;
    }

    sealed class Chain
    {
        public Chain Next = null;
    }

    static async Task<string> CodeOf(Task task)
    {
        try { await task; }
        catch (TabletException error) { return error.Code; }
        return "no error";
    }

    public static async Task Generate_returns_the_type_that_was_asked_for_or_fails()
    {
        var client = new Player().Client;
        var verdict = await client.Generate<Verdict>(Reply("{\"guilty\": true, \"score\": \"7\", \"next\": null, \"clues\": [{\"item\": \"Rope\"}]}"));
        Equal("True 7  rope", $"{verdict.Guilty} {verdict.Score} {verdict.Next} {verdict.Clues[0].Item}");
        Equal(Move.Flee, await client.Generate<Move>(Reply("flee")));
        Equal("站住！", await client.Generate(Reply("**站住！**"), TabletClient.DefaultContact));
        Equal("b", await client.Choose(Reply("B"), new[] { "a", "b" }));
        Equal("1|2", string.Join("|", await client.Generate<int[]>(Reply("[1, 2]"))));
        Equal("no_valid_answer", await CodeOf(client.Generate<Verdict>(Reply("{\"Guilty\": true, \"Score\": 11, \"Clues\": []}"))));
        Equal("no_valid_answer", await CodeOf(client.Generate<int>(Reply("1099511627776"))));
        foreach (Action bad in new Action[] { () => client.Generate<Chain>("?"), () => client.Generate<Dictionary<string, int>>("?"), () => client.Generate<object>("?") })
        {
            try { bad(); }
            catch (ArgumentException) { continue; }
            throw new Exception("A type that no model can write was accepted.");
        }
    }

    public static async Task A_slow_answer_holds_up_nothing_and_ends_with_a_load()
    {
        var player = new Player();
        var client = player.Client;
        var slow = client.Generate(Reply("Hm‖"));
        await client.Ask(Reply("Hello."));
        await client.NewGame();
        Equal("abandoned", await CodeOf(slow));
    }
}
