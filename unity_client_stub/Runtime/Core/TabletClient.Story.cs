using System.Collections.Generic;
using System.Threading.Tasks;
using Newtonsoft.Json.Linq;
using TabletBridge.Frames;

namespace TabletBridge
{
    // Choices, secrets, messages that wait, and contacts that are not saved. Each `when` is read by Condition.Parse.
    public sealed partial class TabletClient
    {
        /// <summary>The fields of each transient ContactSet so far, by contact.</summary>
        readonly Dictionary<string, JObject> transientContacts = new Dictionary<string, JObject>();

        /// <summary>False if the designer has turned Retry off. The bridge then refuses it.</summary>
        public bool CanRetry { get; private set; } = true;

        /// <summary>False if the designer has turned Edit off.</summary>
        public bool CanEdit { get; private set; } = true;

        /// <summary>Takes an option, counted from 0, of a bubble's open ChoicesPart. Its text becomes the player's bubble.</summary>
        public Task<Ok> Choose(string bubble, int index) => Send(new Choose { Bubble = bubble, Index = index });

        /// <summary>Like Post, but it arrives once the condition holds. Ok.Id names it for CancelScheduled.</summary>
        public Task<Ok> PostWhen(string when, string text, string contact = DefaultContact, BubbleRole role = BubbleRole.Ai, Attachment attachment = null) =>
            Send(new Post { When = Condition.Parse(when), Text = text, Contact = contact, Role = role, Attachment = attachment?.ToJson() });

        /// <summary>Like Event, but it happens once the condition holds. Ok.Id names it for CancelScheduled.</summary>
        public Task<Ok> EventWhen(string when, string text, bool reply = false, string contact = DefaultContact) =>
            Send(new Event { When = Condition.Parse(when), Text = text, Reply = reply, Contact = contact });

        /// <summary>Withdraws a waiting message. Ok.Cancelled is false if it no longer waits.</summary>
        public Task<Ok> CancelScheduled(string request) => Send(new ScheduleCancel { Request = request });

        /// <summary>Replaces what a character knows only while a condition holds.</summary>
        public Task<Ok> SetSecrets(string contact, params (string when, string text)[] secrets)
        {
            var all = new List<Secret>();
            foreach (var (when, text) in secrets) all.Add(new Secret { When = Condition.Parse(when), Text = text });
            return Send(new ContactSet { Contact = contact, Secrets = all });
        }

        void RememberContact(ContactSet change)
        {
            if (!transientContacts.TryGetValue(change.Contact, out var fields)) transientContacts[change.Contact] = fields = new JObject();
            foreach (var field in change.ToJson().Properties()) fields[field.Name] = field.Value.DeepClone();
        }

        /// <summary>A bridge that has restarted has forgotten them. They go first, as the other requests may name them.</summary>
        void RestoreContacts()
        {
            var all = new List<JObject>(transientContacts.Values);
            for (int index = all.Count - 1; index >= 0; index--)
                outbox.Add(new Pending { Frame = Frame.Read(all[index]), Lifetime = Lifetime.Socket }, first: true);
        }
    }
}
