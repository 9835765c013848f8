using System;
using System.Collections;
using System.IO;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using StandIn;
using TabletBridge;
using TabletBridge.Editing;
using TabletBridge.Samples;
using UnityEditor;
using UnityEditor.Build;
using UnityEngine;
using static Harness;
using static Stage;
using Object = UnityEngine.Object;

static class SceneTests
{
    class Lift : MonoBehaviour
    {
        public int Rides;
        public bool Moving;

        [TabletCommand]
        IEnumerator Ride(float seconds)
        {
            try
            {
                Moving = true;
                yield return new WaitForSeconds(seconds);
                Rides++;
            }
            finally
            {
                Moving = false;
            }
        }

        [TabletCommand]
        Task Hold(CancellationToken stop) => Task.Delay(Timeout.Infinite, stop);

        [TabletCommand]
        object Where() => new { at = new Vector3(1, 2, 3), what = this };
    }

    class Broken : MonoBehaviour
    {
        [TabletCommand]
        void Teleport(Vector3 to) { }
    }

    static string Offered => Joined(Client.Commands.Specs.Select(spec => spec.Name));

    public static async Task The_sample_station_runs_on_a_bridge_that_Play_starts_and_quitting_stops()
    {
        Build(sidecar: true);
        EditorPrefs.SetString(SidecarFiles.PathPreference, Given("BRIDGE_PROGRAM"));
        var station = Add<Station>();
        await Play();
        var doors = station.GetComponentsInChildren<DoorController>();
        string World() => $"{Joined(doors.Where(door => door.IsOpen).Select(door => door.id))} {station.GetComponent<Inventory>().Count(Item.key)} {Joined(station.GetComponentsInChildren<RoomLight>().Where(lamp => lamp.IsOn).Select(lamp => lamp.room))} {Shown.Count}";

        await Type("open door 1");
        await Type("open door 3");
        Holds("needs the key", Read(Shown.Last()));
        station.Save();
        await Type("给我钥匙");
        await Type("打开三号门");
        await Type("turn on the galley light");
        Equal("1|3 1 galley 10", World());

        Engine.Send(new TabletWindow(), "OnGUI");
        foreach (string line in new[] { "Online", "SetLight(room, on)", "OpenDoor {\"id\":3}  refused: Door 3 is locked" }) Holds(line, Joined(Engine.Drawn));

        station.Load();
        await Idle();
        Equal("1 0  4", World());
        int bridge = Tablet.Connection.Sidecar.ProcessId;
        Engine.Quit();
        Thrown<ArgumentException>(() => System.Diagnostics.Process.GetProcessById(bridge));
        Holds("No TabletConnection", Thrown<InvalidOperationException>(() => _ = Tablet.Client).Message);
    }

    public static async Task Commands_come_and_go_with_their_component_and_the_connection_outlives_the_scene()
    {
        Build();
        var lift = Add<Lift>();
        await Play();
        Equal("Hold|Ride|Where", Offered);
        Equal("{\"at\":{\"x\":1.0,\"y\":2.0,\"z\":3.0},\"what\":\"Thing (SceneTests+Lift)\"}", Json.Text((await Client.Ask(Reply("[CMD:Where()]"))).Calls()[0].Value));
        lift.enabled = false;
        Equal(CallStatus.Refused, (await Client.Ask(Reply("[CMD:Ride(0)]"))).Calls()[0].Status);
        lift.enabled = true;
        await Client.Ask(Reply("[CMD:Ride(0.1)]"));
        Equal(1, lift.Rides);

        var client = Client;
        Engine.LoadScene(() =>
        {
            TabletMenu.CreateTablet();
            Add<TabletConnection>();
            Add<RoomLight>().room = "lab";
        });
        await Frames(3);
        View = Object.FindObjectsOfType<TabletController>().Single();
        Check(Client == client && Object.FindObjectsOfType<TabletConnection>().Length == 1);
        Equal("SetLight 6", $"{Offered} {Shown.Count}");

        var spawned = Add<RoomLight>();
        spawned.room = "机房";
        await Type(Reply("[CMD:SetLight(机房, false)]"));
        Check(!spawned.IsOn);
        Equal("机房|lab", Joined(Client.Commands.Specs[0].Parameters["properties"]["room"]["enum"]));
    }

    public static async Task A_coroutine_or_task_whose_object_is_destroyed_still_answers()
    {
        Build();
        var lift = Add<Lift>();
        await Play();
        var asking = Client.Ask(Reply("[CMD:Hold()][CMD:Ride(9999)]"));
        await Until(() => lift.Moving);
        Object.Destroy(lift.gameObject);
        var reply = await asking;
        Equal("Failed|Failed", Joined(reply.Calls().Select(call => call.Status)));
        Holds("interrupted", reply.Text);
        Check(!lift.Moving && lift.Rides == 0);
    }

    public static async Task A_command_event_needs_no_code()
    {
        Build();
        string heard = "";
        var bells = new[] { "1", " 2" }.Select(key =>
        {
            var bell = Add<TabletCommandEvent>();
            (bell.command, bell.keyName, bell.key, bell.argument, bell.argumentName, bell.min, bell.max) = ("Ring", "id", key, TabletCommandEvent.ArgumentKind.WholeNumber, "times", 1, 5);
            bell.calledWithWholeNumber.AddListener(times => heard += $"bell{key} x{times};");
            return bell;
        }).ToList();
        bells[0].SetRefusal("It is cracked.");
        await Play();
        var reply = await Client.Ask(Reply("[CMD:Ring(2, 3)][CMD:Ring(1, 3)][CMD:Ring(2, 6)]"));
        Equal("bell 2 x3; Ok|Failed|Refused", $"{heard} {Joined(reply.Calls().Select(call => call.Status))}");
        Holds("It is cracked.", reply.Text);
    }

    public static async Task A_bad_signature_is_logged_once_when_the_scene_starts()
    {
        Build();
        ErrorsExpected = true;
        Add<Broken>();
        Add<Lift>();
        await Play();
        Holds("Broken.Teleport cannot be a tablet command: to is a Vector3", Joined(Engine.Errors));
        await Type("hello");
        Equal("1 Hold|Ride|Where", $"{Engine.Errors.Count} {Offered}");
        Equal(typeof(UnityEngine.Scripting.PreserveAttribute), typeof(TabletCommandAttribute).BaseType);
    }

    public static async Task Play_goes_on_after_a_script_reload_and_an_application_pause()
    {
        Build();
        var lift = Add<Lift>();
        await Play();
        await Type(Reply("[CMD:Ride(0)]"));
        var old = Client;
        Engine.ReloadScripts();
        Thrown<ObjectDisposedException>(() => old.Say("gone"));

        Engine.Send(Tablet.Connection, "OnApplicationPause", true);
        Enter(View.input, Reply("[CMD:Ride(0)]"));
        await Until(() => Client.Bubbles.Count == 4 && Client.Bubbles[3].Calls().Count == 1);
        await Client.GetHistory();
        Equal(0, Client.RecentCalls.Count);
        Engine.Send(Tablet.Connection, "OnApplicationPause", false);
        await Idle();
        Equal("2 4 5", $"{lift.Rides} {Shown.Count} {View.scroll.content.GetComponentsInChildren<BubbleView>(true).Length}");
    }

    public static async Task The_editor_names_what_is_missing_and_keeps_keys_out_of_a_build()
    {
        Engine.Folder = Given("FOLDER");
        TabletMenu.CreateTablet();
        Holds("Import TMP Essential Resources", Joined(Engine.Drawn));
        Directory.CreateDirectory(SidecarFiles.Folder);
        File.WriteAllText(SidecarFiles.Config, "# mine");
        Build(sidecar: true);
        Equal("# mine", File.ReadAllText(SidecarFiles.Config));
        BuildCheck.Check(BuildTarget.WebGL);
        BuildCheck.Check(BuildTarget.StandaloneWindows64);
        Holds("tablet-bridge.exe is missing", Engine.Warnings.Single());
        File.WriteAllText(Path.Combine(SidecarFiles.Folder, ".env"), "");
        Thrown<BuildFailedException>(() => BuildCheck.Check(BuildTarget.StandaloneLinux64));

        ErrorsExpected = true;
        EditorPrefs.SetString(SidecarFiles.PathPreference, Path.Combine(Engine.Folder, "absent"));
        Engine.Play();
        await Frames(3);
        Holds("no such file", Engine.Errors.Single());
        Equal("Not connected", View.status.text);
    }

    public static async Task A_build_gets_Androids_permission_and_a_warning_where_Chinese_cannot_be_typed()
    {
        Build();
        BuildCheck.Check(BuildTarget.WebGL);
        BuildCheck.CheckScene(default, BuildTarget.WebGL);
        View.cjkFont = new Font();
        BuildCheck.CheckScene(default, BuildTarget.StandaloneWindows64);
        Check(Engine.Warnings.Count == 0 && !PlayerSettings.Android.forceInternetPermission, Joined(Engine.Warnings));

        BuildCheck.CheckScene(default, BuildTarget.WebGL);
        BuildCheck.CheckScene(default, BuildTarget.StandaloneLinux64);
        Equal(2, Engine.Warnings.Count(warning => warning.Contains("no input method")));
        Directory.Delete(SidecarFiles.Folder, recursive: true);
        BuildCheck.Check(BuildTarget.Android);
        Check(PlayerSettings.Android.forceInternetPermission);
        await Task.Yield();
    }
}
