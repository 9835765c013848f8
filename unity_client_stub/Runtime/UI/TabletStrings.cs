using System.Collections.Generic;
using System.Linq;
using Newtonsoft.Json.Linq;
using UnityEngine;

namespace TabletBridge
{
    /// <summary>The tablet's own words, from the bridge's catalogues. A new instance is in English.</summary>
    public sealed partial class TabletStrings
    {
        public string Send, Stop, Retry, Edit, History, Close;
        public string Allow, Deny, Submit, Discard, Key, UseKey;
        public string MessageHint, SearchHint, KeyHint;
        public string Connecting, Offline, Typing, Thinking;
        public string ModelLoading, ModelReading;
        public string Waiting;
        public string Editing, CheckingKey, Scripted, NoKey;
        public string Loading, NothingFound, You, Discarded;
        public string NeedsNumber, NeedsAnswer;
        public string Report, ReportHint, Reported, Cancel;
        public string Unread, ContactUnread;
        public string Locked;

        /// <summary>Null, unless the game sets one in place of the words that the bridge sends with each bubble.</summary>
        public string Stopped, Failed, CutShort, CallConfirm, CallRunning, CallOk, CallFailed, CallRefused, CallUnknown, CallCancelled;

        internal string AtLeast, AtMost;
        string[] unreadForms;
        string unreadRule;

        public TabletStrings() => Apply(JObject.Parse(BuiltIn("en")));

        /// <summary>The package's own words for a locale such as "ja" or "zh-CN". English fills in what it lacks.</summary>
        public static TabletStrings For(string locale)
        {
            var strings = new TabletStrings();
            strings.Apply(JObject.Parse(BuiltIn(Tags(locale).Last())));
            return strings;
        }

        /// <summary>As For, with the studio's words on top if `tablet-bridge locales unity` has exported them.</summary>
        internal static TabletStrings Load(string locale)
        {
            var strings = For(locale);
            var file = Tags(locale).Append("en").Select(tag => Resources.Load<TextAsset>($"TabletWords/{tag}")).FirstOrDefault(each => each != null);
            if (file != null) strings.Apply(JObject.Parse(file.text));
            return strings;
        }

        /// <summary>"pt_BR" gives "pt-br", then "pt".</summary>
        static IEnumerable<string> Tags(string locale)
        {
            string[] parts = (locale ?? "en").Trim().ToLowerInvariant().Split('-', '_', '.');
            return Enumerable.Range(1, parts.Length).Reverse().Select(count => string.Join("-", parts, 0, count));
        }

        /// <summary>Takes the messages that are given, and keeps the others. scripts/unity_strings.py reads the keys below.</summary>
        internal void Apply(JObject words)
        {
            Take(ref Send, "tablet.send");
            Take(ref Stop, "tablet.stop");
            Take(ref Retry, "tablet.retry");
            Take(ref Edit, "tablet.edit");
            Take(ref History, "tablet.history");
            Take(ref Close, "unity.close");
            Take(ref Allow, "tablet.allow");
            Take(ref Deny, "unity.deny");
            Take(ref Submit, "tablet.submit");
            Take(ref Discard, "unity.discard");
            Take(ref Key, "unity.key");
            Take(ref UseKey, "unity.useKey");
            Take(ref MessageHint, "unity.messageHint");
            Take(ref SearchHint, "unity.searchHint");
            Take(ref KeyHint, "unity.keyHint", "name");
            Take(ref Connecting, "unity.connecting");
            Take(ref Offline, "unity.offline");
            Take(ref Typing, "unity.typing", "name");
            Take(ref Locked, "tablet.locked");
            Take(ref Thinking, "unity.thinking");
            Take(ref ModelLoading, "unity.modelLoading");
            Take(ref ModelReading, "unity.modelReading", "percent");
            Take(ref Waiting, "unity.waiting");
            Take(ref Editing, "tablet.editing");
            Take(ref CheckingKey, "unity.checkingKey");
            Take(ref Scripted, "unity.scripted", "name");
            Take(ref NoKey, "tablet.noKey", "name");
            Take(ref Loading, "unity.loading");
            Take(ref NothingFound, "unity.nothingFound");
            Take(ref You, "tablet.you");
            Take(ref Discarded, "unity.discarded");
            Take(ref NeedsNumber, "unity.needsNumber", "label");
            Take(ref AtLeast, "tablet.number.atLeast", "label", "min");
            Take(ref AtMost, "tablet.number.atMost", "label", "max");
            Take(ref NeedsAnswer, "unity.needsAnswer", "name");
            Take(ref Report, "tablet.report");
            Take(ref ReportHint, "unity.reportHint");
            Take(ref Reported, "tablet.reported");
            Take(ref Cancel, "tablet.cancel");
            Take(ref Unread, "unity.unread", "n");
            Take(ref ContactUnread, "unity.contactUnread", "name", "n");
            if (words["unity.unread"] is JObject plural)
            {
                unreadForms = plural["forms"].Select(form => Numbered((string)form, "n")).ToArray();
                unreadRule = (string)plural["rule"];
                Unread = unreadForms.Last();
            }

            void Take(ref string field, string key, params string[] placeholders)
            {
                if (words[key] is JValue text) field = placeholders.Length == 0 ? (string)text : Numbered((string)text, placeholders);
            }
        }

        /// <summary>Turns a catalogue's text into one for string.Format, in which any other brace stays text.</summary>
        static string Numbered(string text, params string[] placeholders)
        {
            text = text.Replace("{", "{{").Replace("}", "}}");
            for (int index = 0; index < placeholders.Length; index++) text = text.Replace("{{" + placeholders[index] + "}}", "{" + index + "}");
            return text;
        }

        /// <summary>Uses the plural form for this count, unless Unread has since been given a text of its own.</summary>
        internal string UnreadCount(int count) =>
            string.Format(Unread == unreadForms.Last() ? unreadForms[unreadRule[count < 200 ? count : 100 + count % 100] - '0'] : Unread, count);

        internal string RemarkOn(Bubble bubble)
        {
            if (bubble.Remark == null || bubble.Error != null) return bubble.Remark;
            return (bubble.Status == BubbleStatus.Cancelled ? Stopped : bubble.Status == BubbleStatus.Error ? Failed : CutShort) ?? bubble.Remark;
        }

        /// <summary>The game's own words for a call's status, or null.</summary>
        internal string OwnWordsFor(CommandPart command) => command.Status switch
        {
            CallStatus.Confirm => CallConfirm,
            CallStatus.Running => CallRunning,
            CallStatus.Ok => command.Repeat == true ? null : CallOk,
            CallStatus.Failed => CallFailed,
            CallStatus.Refused => CallRefused,
            CallStatus.Cancelled => CallCancelled,
            _ => CallUnknown,
        };
    }
}
