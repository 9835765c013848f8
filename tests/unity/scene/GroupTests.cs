using System.Linq;
using System.Threading.Tasks;
using TabletBridge;
using UnityEngine;
using static Harness;
using static Stage;

static class GroupTests
{
    public static async Task Each_member_of_a_group_has_its_own_name_and_avatar()
    {
        await Play();
        string caller = null;
        var face = new Sprite();
        View.AvatarFor = contact => contact.Avatar == "faces/ada" ? face : null;
        Client.Commands.Register("Vent", (TabletCall call) => { caller = $"{call.Speaker} in {call.Contact}"; });
        await Client.Send(new TabletBridge.Frames.ContactSet { Contact = "ada", Name = "Ada", Avatar = "faces/ada" });
        await Task.WhenAll(Client.SetContact("bo", "阿波"), Client.SetGroup("crew", "Crew", "ada", "bo"));
        View.Contact = "crew";
        await Client.PostAs("bo", "Soup.", "crew");
        await Client.Direct("Whisper.", contact: "crew");
        await Client.SayTo(Reply("Done. [CMD:Vent()]"), "crew", "ada", "bo");
        await Idle();
        Equal("阿波 You Ada 阿波", string.Join(" ", Shown.Select(view => view.speaker.text)));
        Equal("True False True True", string.Join(" ", Shown.Select(view => view.avatar.gameObject.activeSelf)));
        Equal("True 阿 ada in crew", $"{Shown[2].avatar.sprite == face} {Shown[3].initial.text} {caller}");

        await Client.Post("A written line.", "crew", BubbleRole.Player);
        await Frames(2);
        Equal(1, Shown.FindIndex(view => view.retryButton.gameObject.activeInHierarchy));

        await Client.SayTo(Reply("你好‖"), "crew", "bo");
        await Until(() => View.status.text == "阿波 is typing...");
    }
}
