using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.RegularExpressions;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;
using TabletBridge.Frames;

namespace TabletBridge
{
    /// <summary>What a game keeps in its save file. Every version that was ever released has to load.</summary>
    sealed class SavedState
    {
        const int Version = 1, MostEarlierIds = 64;

        public string Checkpoint = "";

        /// <summary>What the game had told the bridge and had no answer to. The checkpoint may hold some of it.</summary>
        public readonly List<Request> Unsent = new List<Request>();

        /// <summary>The checkpoint's past, as the bridge exported it.</summary>
        public readonly List<string> Pages = new List<string>();

        public static bool Carries(Frame frame) => frame is StateSet || frame is ContactSet { Transient: false } || frame is Event || frame is Post || frame is ScheduleCancel;

        public override string ToString()
        {
            var json = new JObject { ["tablet"] = Version, ["checkpoint"] = Checkpoint };
            if (Unsent.Count > 0) json["unsent"] = Json.Array(Unsent, request => request.ToJson());
            if (Pages.Count > 0) json["pages"] = Json.Array(Pages, page => page);
            return Json.Text(json);
        }

        public static SavedState Parse(string text)
        {
            text = (text ?? "").Trim().TrimStart('\uFEFF');
            // A bare checkpoint, as other clients save it.
            if (Regex.IsMatch(text, @"^[\w.:~-]{0,256}(\+[\w.:-]+)*$")) return new SavedState { Checkpoint = text };
            try
            {
                var json = (JObject)Json.Parse(text);
                if ((int)json["tablet"] > Version) throw new TabletException("bad_save", "This save is from a newer version of the Tablet Bridge package.");
                var state = new SavedState { Checkpoint = (string)json["checkpoint"] ?? throw new FormatException("It has no checkpoint.") };
                foreach (var page in (JArray)json["pages"] ?? new JArray()) state.Pages.Add((string)page);
                foreach (var item in (JArray)json["unsent"] ?? new JArray())
                {
                    var frame = Frame.Read((JObject)item);
                    state.Unsent.Add(Carries(frame) ? WithEarlierIds((Request)frame) : throw new FormatException("It holds a request that a save never does."));
                }
                return state;
            }
            catch (Exception error) when (error is JsonException || error is InvalidCastException || error is ArgumentException || error is FormatException || error is OverflowException)
            {
                throw new TabletException("bad_save", $"This is not a string from SaveState or SaveConversation, or it is damaged. {error.Message}");
            }
        }

        /// <summary>The request will go again under a new id. By these, the bridge skips it if the checkpoint holds it.</summary>
        static Request WithEarlierIds(Request request)
        {
            if (request.Id != null) request.SavedAs = (request.SavedAs ?? new List<string>()).Prepend(request.Id).Take(MostEarlierIds).ToList();
            return request;
        }
    }
}
