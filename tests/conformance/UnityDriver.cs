using System;
using System.Collections;
using System.Collections.Concurrent;
using System.Linq;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;
using TabletBridge;

/// <summary>Plays a TabletClient by its public API alone, as driver.py describes.</summary>
static class UnityDriver
{
    const int FrameMilliseconds = 4;

    static readonly JArray Opened = new JArray();
    static readonly JObject Answers = new JObject(), Saves = new JObject();
    static TabletClient client;
    static bool holding, filled;
    static int done;

    static void Main(string[] args)
    {
        Console.InputEncoding = Console.OutputEncoding = new UTF8Encoding(false);
        var orders = new BlockingCollection<string>();
        new Thread(() =>
        {
            for (string line; (line = Console.ReadLine()) != null;) orders.Add(line);
            orders.CompleteAdding();
        }) { IsBackground = true }.Start();

        using (client = new TabletClient("main", new TabletOptions { Url = args[0], Locale = "zh-CN" }))
        {
            client.Faulted += error => Console.WriteLine(error is TabletException ? error.Message : $"SCRIPT ERROR: {error}");
            client.Bubbles.Reset += () => filled = true;
            client.Commands.Register<int, IEnumerator>("OpenDoor", OpenDoor);
            client.Connect();
            for (string shown = null; !orders.IsCompleted;)
            {
                if (orders.TryTake(out string order, FrameMilliseconds)) Obey(JObject.Parse(order));
                client.Pump();
                string view = View().ToString(Formatting.None);
                if (view != shown) Console.WriteLine("view " + (shown = view));
            }
        }
    }

    static IEnumerator OpenDoor(int id)
    {
        Opened.Add(id);
        while (holding) yield return null;
    }

    static void Obey(JObject order)
    {
        string n = (string)order["n"], text = (string)order["text"], contact = (string)order["contact"];
        switch ((string)order["op"])
        {
            case "say": Note(n, client.Say(text, contact)); break;
            case "event": Note(n, client.Event(text)); break;
            case "post": Note(n, client.Post(text)); break;
            case "load": Note(n, client.LoadState((string)order["saved"])); break;
            case "fact": client.SetFact((string)order["name"], order["value"]); break;
            case "read": client.MarkRead(contact); break;
            case "save": Saves[n] = client.SaveState(); break;
            case "hold": holding = (bool)order["on"]; break;
            default: throw new ArgumentException($"Unknown order: {order}");
        }
        done = (int)order["n"];
    }

    // The client ends its tasks inside Pump, so this stays on the main thread.
    static void Note(string n, Task request) =>
        request.ContinueWith(_ => Answers[n] = (request.Exception?.InnerException as TabletException)?.Code ?? "ok", TaskContinuationOptions.ExecuteSynchronously);

    static JObject View() => new JObject
    {
        ["done"] = done,
        ["connected"] = filled && client.State == ConnectionState.Online,
        ["bubbles"] = new JArray(client.Bubbles.Select(Drawn)),
        ["opened"] = Opened.DeepClone(),
        ["answers"] = Answers.DeepClone(),
        ["saves"] = Saves.DeepClone(),
        ["unread"] = new JObject(client.Contacts.Where(each => client.Bubbles.Unread(each.Id) > 0).Select(each => new JProperty(each.Id, client.Bubbles.Unread(each.Id)))),
    };

    static JObject Drawn(Bubble bubble)
    {
        var json = bubble.ToJson();
        json["labels"] = new JArray(bubble.Parts?.OfType<CommandPart>().Select(part => part.Label) ?? Enumerable.Empty<string>());
        return json;
    }
}
