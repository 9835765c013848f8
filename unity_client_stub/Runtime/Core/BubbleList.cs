using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using Newtonsoft.Json.Linq;

namespace TabletBridge
{
    /// <summary>What the tablet shows, for all contacts, oldest first. The bridge keeps each contact under the cap.</summary>
    public sealed class BubbleList : IReadOnlyList<Bubble>
    {
        readonly List<Bubble> bubbles = new List<Bubble>();
        readonly Reporter reporter;
        JObject unread = new JObject();

        internal BubbleList(Reporter reporter) => this.reporter = reporter;

        public event Action<Bubble> Added;

        /// <summary>Text was appended, or the bubble was replaced by a new object with the same Id.</summary>
        public event Action<Bubble> Updated;
        public event Action<Bubble> Removed;

        /// <summary>The whole list was replaced: draw it again.</summary>
        public event Action Reset;

        public int Count => bubbles.Count;

        public Bubble this[int index] => bubbles[index];

        public IEnumerator<Bubble> GetEnumerator() => bubbles.GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        /// <summary>How many of a contact's bubbles (default: anyone's) have come since TabletClient.MarkRead. The bridge counts them, across loads and restarts.</summary>
        public int Unread(string contact = null) => contact == null ? unread.Properties().Sum(each => (int)each.Value) : (int?)unread[contact] ?? 0;

        /// <summary>The bubble that has a story's open choices, in one thread (default: in any), and their options. Both are null if there is none.</summary>
        public (Bubble Bubble, List<Option> Options) Offer(string contact = null)
        {
            foreach (var bubble in bubbles)
                if ((contact == null || bubble.Contact == contact) && bubble.Parts?.Find(part => part is ChoicesPart { Status: ChoicesPartStatus.Open }) is ChoicesPart open)
                    return (bubble, open.Options);
            return (null, null);
        }

        /// <summary>Takes the bridge's counts, and returns whether they have changed.</summary>
        internal bool SetUnread(JObject counts)
        {
            var before = unread;
            unread = counts ?? new JObject();
            return !JToken.DeepEquals(before, unread);
        }

        /// <summary>Returns whether any was unread.</summary>
        internal bool ClearUnread(string contact) => contact != null && unread.Remove(contact);

        internal void Replace(IEnumerable<Bubble> all)
        {
            bubbles.Clear();
            bubbles.AddRange(all);
            reporter.Raise(Reset);
        }

        internal void Add(Bubble bubble)
        {
            bubbles.Add(bubble);
            reporter.Raise(Added, bubble);
        }

        internal void Update(Bubble bubble)
        {
            int index = IndexOf(bubble.Id);
            if (index < 0) return;
            bubbles[index] = bubble;
            reporter.Raise(Updated, bubble);
        }

        internal void Append(string id, string text)
        {
            int index = IndexOf(id);
            if (index < 0) return;
            var bubble = bubbles[index];
            bubble.Text += text;
            if (bubble.Parts != null)
            {
                if (bubble.Parts.Count > 0 && bubble.Parts[bubble.Parts.Count - 1] is TextPart last) last.Text += text;
                else bubble.Parts.Add(new TextPart { Text = text });
            }
            reporter.Raise(Updated, bubble);
        }

        internal void Remove(string id)
        {
            int index = IndexOf(id);
            if (index < 0) return;
            var bubble = bubbles[index];
            bubbles.RemoveAt(index);
            reporter.Raise(Removed, bubble);
        }

        int IndexOf(string id)
        {
            int index = bubbles.Count - 1;
            while (index >= 0 && bubbles[index].Id != id) index--;
            return index;
        }
    }
}
