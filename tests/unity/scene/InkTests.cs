using System.Linq;
using System.Threading.Tasks;
using StandIn;
using UnityEngine.EventSystems;
using UnityEngine.UI;
using static Harness;
using static Stage;

/// <summary>The story of tests/support/engine_story.py, on the tablet.</summary>
static class InkTests
{
    const string Markup = "[b]{i}<b>好 [1/0]";

    static Selectable Selected => EventSystem.current.currentSelectedGameObject.GetComponent<Selectable>();

    static bool CanRetry => Shown.Any(view => view.retryButton.gameObject.activeInHierarchy || view.editButton.gameObject.activeInHierarchy);

    static async Task Offered(params string[] texts)
    {
        await Until(() => View.choices.gameObject.activeInHierarchy && Read(View.choices) == Joined(texts));
        await Frames(2);
        Check(!View.suggestions.gameObject.activeInHierarchy, "Suggestions are shown beside choices.");
        Equal(View.scroll.content.childCount - 1, View.choices.transform.GetSiblingIndex());
    }

    public static async Task A_story_is_played_with_choices_a_typing_mark_and_a_lock()
    {
        await Play();
        await Until(() => View.status.text == "Bo is typing...");
        await Offered("Yes.", Markup);
        Equal("bo False Yes.", $"{View.Contact} {View.input.interactable} {Read(Selected)}");
        Engine.Stick = MoveDirection.Down;
        await Client.SetContact("mei", "May");
        await Frames(2);
        Equal(Markup, Read(Selected));
        var pressed = (Button)Selected;
        Click(pressed);
        Click(pressed);
        await Offered("Who took it?");
        Check(Read(Shown[1]).Contains(Markup) && View.input.interactable && !CanRetry);
        Equal("Send", Selected.name);

        await Type("what tree");
        await Offered("Who took it?");
        Check(CanRetry);
        Enter(View.input, "aha");
        View.input.text = "A draft";
        await Until(() => Client.Bubbles.Offer("crew").Bubble != null);
        Client.MarkRead("crew");
        View.Send();
        await Idle();
        Equal("bo A draft 8 7", $"{View.Contact} {View.input.text} {Client.Bubbles.Count(each => each.Contact == "bo")} {Shown.Count}");
        Check(!CanRetry && !View.input.interactable && View.unreadBadge.gameObject.activeSelf);

        View.Contact = "crew";
        await Offered("Here.");
        Equal("Here.", Read(Selected));
        Click((Button)Selected);
        await Until(() => View.input.interactable && View.suggestions.gameObject.activeInHierarchy);

        View.input.text = "";
        await Client.NewGame();
        await Offered("Yes.", Markup);
    }
}
