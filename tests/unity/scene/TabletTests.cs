using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using StandIn;
using TabletBridge;
using TMPro;
using UnityEngine;
using static Harness;
using static Stage;

static class TabletTests
{
    public static async Task The_tablet_streams_shows_typing_stops_and_never_reads_rich_text()
    {
        await Play();
        Enter(View.input, Reply("<b>C:\\u003C</b> 你好‖"));
        await Frames(2);
        Holds("play", Read(Shown[0]));
        await Until(() => Shown.Count == 2 && Read(Shown[1]).EndsWith("你好"));
        Holds("<b>C:\\\u200Bu003C</b> 你好", Read(Shown[1]));
        Holds("is typing", View.status.text);

        Click(View.stopButton);
        await Idle();
        Holds("你好|Stopped", Read(Shown[1]));
        Check(!View.stopButton.gameObject.activeSelf && !View.status.gameObject.activeSelf);
    }

    public static async Task An_input_methods_Enter_sends_nothing_and_keeps_the_focus()
    {
        await Play();
        Engine.Composition = "nihao";
        await Frames(2);
        Engine.Composition = "";
        Enter(View.input, "nihao");
        await Frames(3);
        Check(Client.Turns.Count + Client.Bubbles.Count == 0 && View.input.text == "nihao" && View.input.isFocused && !View.input.onFocusSelectAll);
        await Type("你好");
        Equal("你好", Client.Bubbles[0].Text);
        Equal("", View.input.text);
    }

    public static async Task Views_are_pooled_under_the_cap_and_a_reader_is_not_scrolled_away()
    {
        await Play();
        for (int i = 0; i < 120; i++)
        {
            await Client.Post($"line {i}");
            Check(Shown.Count <= 50);
        }
        await Frames(2);
        Equal(Joined(Enumerable.Range(70, 50).Select(i => $"line {i}")), Joined(Shown.Select(view => Read(view.parts))));
        Equal(51, View.scroll.content.GetComponentsInChildren<BubbleView>(true).Length);
        Equal(0f, View.scroll.verticalNormalizedPosition);
        View.scroll.verticalNormalizedPosition = 0.5f;
        await Client.Post("more");
        await Frames(2);
        Equal(0.5f, View.scroll.verticalNormalizedPosition);
    }

    public static async Task Errors_are_shown_and_refused_words_come_back()
    {
        await Play();
        await Type(Reply("FAIL"));
        Holds(Client.Bubbles[1].Error.Message, Read(Shown[1]));
        string tooLong = new string('字', 9000);
        await Type(tooLong);
        Equal(tooLong, View.input.text);
        Holds("too long", View.status.text);
        Equal(2, Shown.Count);

        Client.Disconnect();
        Enter(View.input, "offline words");
        await Frames(2);
        Equal("You|offline words|Waiting", Read(Shown[2]));
        Equal("Not connected", View.status.text);
        Client.Connect();
        await Idle();
        Equal(4, Shown.Count);
    }

    public static async Task A_command_that_asks_runs_only_when_allowed()
    {
        await Play();
        View.showCommands = false;
        int runs = 0;
        Client.Commands.Register("Vent", (string room) => { runs++; }, new TabletCommandAttribute { Confirm = true });
        foreach (bool allow in new[] { false, true })
        {
            Enter(View.input, Reply("Sure? [CMD:Vent(lab)]"));
            await Until(() => Read(View.scroll).Contains("Please confirm|Vent\nroom: lab|Allow|Deny"));
            var part = Shown.Last().GetComponentsInChildren<PartView>().Last();
            Click(allow ? part.allowButton : part.denyButton);
            await Idle();
            Equal(allow ? 1 : 0, runs);
            Check(!Read(Shown.Last()).Contains("Allow"));
        }
    }

    public static async Task Cards_and_chips_come_in_the_players_language_unless_the_game_has_words_of_its_own()
    {
        Build();
        Object.FindObjectsOfType<TabletConnection>()[0].locale = "zh";
        await Play();
        Client.Commands.Register("Loot", (string item) => new { count = 2, description = "<b>Brass." });
        Client.Commands.Register("Plan", () => new { title = "Today", tasks = new[] { new { text = "Dock", done = true }, new { text = "Leave", done = false } } });
        Client.Commands.Register("RingBell", () => { });
        await Type(Reply("[CMD:Loot(key)][CMD:Plan()][CMD:RingBell()]"));
        var calls = Client.Bubbles[1].Calls();
        Check(calls[0].Card.Header[0] > 127 && calls[2].StatusText[0] > 127);
        Holds($"{calls[0].Card.Header}|key  ×2\n<b>Brass.|Today|1/2\n[x] Dock\n[ ] Leave|Ring Bell - {calls[2].StatusText}", Read(Shown[1].parts));

        // As in a tablet that an earlier version's menu built.
        foreach (var view in View.GetComponentsInChildren<PartView>(true)) view.cardHeader = null;
        View.Strings = new TabletStrings { CallOk = "Aye" };
        await Frames(2);
        Holds("Ring Bell - Aye", Read(Shown[1].parts));
        Holds("Today\n1/2\n", Read(Shown[1].parts));
    }

    public static async Task The_player_can_show_something_with_their_words()
    {
        await Play();
        await Client.Say("Look.", TabletClient.DefaultContact, new Attachment { Asset = "photos/dock", Caption = "The dock" });
        await Idle();
        Holds("The dock", Read(Shown[0].parts));
    }

    public static async Task A_form_keeps_what_is_typed_is_checked_and_folds_when_submitted_or_discarded()
    {
        await Play();
        string form = Reply("Tell me.\n:::group{label=\"Crew\"}\n:::field{key=\"name\" label=\"Name\"}\nAda\n:::\n:::number{key=\"count\" label=\"Count\" min=1 max=9}\n:::\n:::\n:::pick{key=\"route\" label=\"Way\"}\n- North\n- South\n:::\n");
        await Type(form);
        var asking = Shown[1];
        var fields = asking.GetComponentsInChildren<FormFieldView>();
        Equal("Crew|Name|Count|Way", Joined(fields.Select(field => field.label.text)));
        Equal("Ada", fields[1].input.text);
        (fields[1].input.text, fields[2].input.text, fields[3].picker.value) = ("小明", "many", 1);
        Click(asking.submitButton);
        await Frames(2);
        Equal("Count: enter a number", View.status.text);
        fields[2].input.text = "12";
        Click(asking.submitButton);
        await Idle();
        Holds("at most 9", View.status.text);

        View.gameObject.SetActive(false);
        View.gameObject.SetActive(true);
        await Frames(2);
        fields[2].input.text = "３";
        Click(asking.submitButton);
        await Idle();
        var sent = asking.Bubble.Parts.OfType<FormPart>().SelectMany(part => part.Values.Properties()).Select(value => $"{value.Name}={value.Value}").Distinct();
        Equal("count=3|name=小明|route=South", Joined(sent.OrderBy(text => text)));
        Holds("小明", Read(asking));
        Equal(0, asking.GetComponentsInChildren<FormFieldView>().Length);

        await Type(form);
        Click(Shown.Last().discardButton);
        await Idle();
        Equal(0, View.scroll.GetComponentsInChildren<FormFieldView>().Length);
    }

    public static async Task Edit_and_retry_make_branches_that_the_player_can_step_through()
    {
        await Play();
        await Type(Reply("first"));
        Click(Shown[0].editButton);
        await Frames(2);
        Equal(Reply("first"), View.input.text);
        await Type(Reply("second"));
        Click(Shown[0].retryButton);
        await Idle();
        Equal("3/3 second", $"{Shown[0].branchLabel.text} {Read(Shown.Last().parts)}");
        for (int step = 0; step < 2; step++)
        {
            Click(Shown[0].previousButton);
            await Idle();
        }
        Equal("2 1/3 first", $"{Shown.Count} {Shown[0].branchLabel.text} {Read(Shown[1].parts)}");
    }

    public static async Task Contacts_have_their_own_threads_and_attachments_open()
    {
        Build();
        Object.FindObjectsOfType<TabletConnection>()[0].locale = "zh";
        View.cjkFont = new Font { name = "Noto" };
        var photo = new Sprite();
        Engine.Assets["photos/dock"] = photo;
        var opened = new List<string>();
        View.attachmentOpened.AddListener(opened.Add);
        await Play();
        Check(!View.contactPicker.gameObject.activeSelf);
        _ = Client.SetContact("ada", "<i>Ada");
        _ = Client.SetContact("spy", visible: false);
        await Client.Post("Look.", "ada", attachment: new Attachment { Asset = "photos/dock", Caption = "The dock" });
        await Frames(2);
        Equal("2 0 发送 Noto", $"{View.contactPicker.options.Count} {Shown.Count} {Read(View.sendButton)} {TMP_Settings.fallbackFontAssets.Single().name}");

        View.contactPicker.value = 1;
        await Frames(2);
        Holds("<i>Ada|", Read(Shown.Single()));
        var part = Shown[0].GetComponentsInChildren<PartView>().Single(each => each.label.text == "The dock");
        Check(part.picture.sprite == photo && !View.contactPicker.itemText.richText);
        Click(part.pictureButton);
        Equal("photos/dock", Joined(opened));
        await Type("hello");
        Equal("ada", Client.Bubbles.Last().Contact);
    }

    public static async Task The_picker_switches_provider_and_the_key_field_tries_a_key()
    {
        await Play();
        await Frames(2);
        var providers = View.GetComponentInChildren<ProviderPicker>(true);
        Check(!providers.keyRow.gameObject.activeSelf && providers.picker.options.Exists(option => option.text == "scripted (scripted)"));
        providers.picker.value = providers.picker.options.FindIndex(option => option.text == "spare (no key)");
        await Until(() => providers.keyRow.gameObject.activeSelf);
        Equal("spare Password", $"{Client.Provider} {providers.keyField.contentType}");

        Enter(providers.keyField, "sk-wrong");
        await Until(() => Engine.Warnings.Count > 0);
        await Frames(2);
        Check(View.status.text != "Checking the key..." && providers.keyRow.gameObject.activeSelf && providers.keyField.text == "");
        Enter(providers.keyField, $" {Given("VENDOR_KEY")} ");
        await Until(() => !providers.keyRow.gameObject.activeSelf);
        await Type(Reply("With the key."));
        Equal("spare With the key.", $"{Client.Bubbles[1].Provider} {Client.Bubbles[1].Text}");
    }

    public static async Task The_history_pages_both_ways_in_a_bounded_number_of_views_and_searches()
    {
        await Play();
        await Task.WhenAll(Enumerable.Range(0, 200).Select(i => Client.Post(i == 7 ? "第7行 钥匙" : $"line {i}")));
        Click(View.historyButton);
        var panel = View.history;
        var content = panel.scroll.content;
        List<BubbleView> Rows() => content.GetComponentsInChildren<BubbleView>().ToList();
        string AtTop() => Rows().First(row => -row.transform.localPosition.y >= content.anchoredPosition.y).Bubble.Text;
        await Until(() => Rows().Count > 0);
        Equal("line 199", Rows().Last().Bubble.Text);

        foreach (var (edge, last) in new[] { (1f, "line 0"), (0f, "line 199") })
        {
            while (!Rows().Exists(row => row.Bubble.Text == last))
            {
                panel.scroll.verticalNormalizedPosition = edge;
                string reading = AtTop(), first = Rows()[0].Bubble.Text;
                await Until(() => Rows()[0].Bubble.Text != first);
                Equal(reading, AtTop());
            }
        }
        Equal(Joined(Enumerable.Range(110, 90).Select(i => $"line {i}")), Joined(Rows().Select(row => Read(row.parts))));
        Equal(90, content.childCount);

        panel.search.text = "钥匙";
        await Until(() => Rows().Count == 1);
        Equal("第7行 钥匙", Read(Rows()[0].parts));
        panel.search.text = "absent";
        await Until(() => panel.status.text == "Nothing found");
        Click(panel.closeButton);
        Check(!panel.gameObject.activeSelf);
    }
}
