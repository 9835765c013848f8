using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using Newtonsoft.Json.Linq;
using TabletBridge.Frames;

namespace TabletBridge
{
    /// <summary>Merges the game's facts into few state.set frames, and leaves out the values that the bridge already holds.</summary>
    sealed class FactQueue
    {
        // After a burst, facts take 240 of the 600 frames a minute that a hosted bridge allows by default.
        const double Burst = 10, FrameGapSeconds = 0.25;

        /// <summary>How often a fact that keeps changing is sent while no turn is running.</summary>
        const double WatchedSeconds = 0.5;

        /// <summary>The same, once the bridge has said that no message waits for it.</summary>
        const double SteadySeconds = 2;

        /// <summary>The same, once the bridge has said that nothing else could need it.</summary>
        const double UnneededSeconds = 60;

        static readonly string[] CausedByAFact = { "not_pinned", "state_too_large", "frame_too_large", "too_deep", "bad_frame" };

        readonly Dictionary<(string, string), Fact> unsent = new Dictionary<(string, string), Fact>(), sent = new Dictionary<(string, string), Fact>();

        /// <summary>The sent facts that nobody else can have changed since.</summary>
        readonly HashSet<(string, string)> current = new HashSet<(string, string)>();
        readonly HashSet<(string, string)> refused = new HashSet<(string, string)>(), unneeded = new HashSet<(string, string)>();
        readonly HashSet<(string, string)> unwatched = new HashSet<(string, string)>();

        /// <summary>Facts that were not sent, each with the sent fact whose answer it takes.</summary>
        readonly List<(Fact Source, Fact Target)> sharing = new List<(Fact, Fact)>();
        readonly Func<double> now;
        readonly Action<StateSet, Action<Ok>, Action<TabletException>> send;
        readonly Action<TabletException> report;
        double sentAt = double.NegativeInfinity, freeAt = double.NegativeInfinity;
        int unanswered, moves;
        bool changing;

        public FactQueue(Func<double> now, Action<StateSet, Action<Ok>, Action<TabletException>> send, Action<TabletException> report)
        {
            this.now = now;
            this.send = send;
            this.report = report;
        }

        /// <summary>The frames that would be sent now, for a save to carry.</summary>
        public IEnumerable<StateSet> Unsent => InFrames(unsent.Values).Select(FrameOf);

        /// <summary>The task ends when this value, or a later one, is on the bridge's disk.</summary>
        public Task<Ok> Set(string name, JToken value, bool hidden, string contact)
        {
            var key = (contact, name ?? throw new ArgumentNullException(nameof(name)));
            if (!unsent.TryGetValue(key, out var fact)) fact = OnBridge(key, value, hidden) ?? (unsent[key] = new Fact { Key = key, Value = value, Hidden = hidden });
            else if (!fact.Is(value, hidden)) (fact.Value, fact.Hidden, fact.Overwritten, fact.ChangedAt) = (value, hidden, true, now());
            return fact.Answer.Task;
        }

        /// <summary>Sends the unsent facts if they are due.</summary>
        public void Pump(bool canSend, bool inTurn)
        {
            while (sharing.Count > 0 && sharing.FindIndex(pair => pair.Source.Answer.Task.IsCompleted) is int index && index >= 0)
            {
                var (source, target) = sharing[index];
                sharing.RemoveAt(index);
                if (source.Answer.Task.IsFaulted) target.Fail(source.Answer.Task.Exception.InnerException);
                else target.Answer.SetResult(source.Answer.Task.Result);
            }
            if (!canSend || unsent.Count == 0 || now() < freeAt) return;
            if (inTurn || now() >= SteadyDue() || unsent.Values.Any(fact => !fact.Overwritten)) SendUnsent();
        }

        /// <summary>Sends the unsent facts now, ahead of a request that may depend on them.</summary>
        public void Flush()
        {
            SendUnsent();
            // A game that sets a few facts before each of its requests is never made to wait.
            if (!changing) freeAt = double.NegativeInfinity;
        }

        /// <summary>Each of our frames moves it once at most. Any other move may be a pack or a client that changed a fact.</summary>
        public void CheckpointMoved()
        {
            if (++moves > unanswered) Distrust();
        }

        /// <summary>The next value of each fact is sent even if it equals the last.</summary>
        public void Distrust()
        {
            current.Clear();
            unneeded.Clear();
            unwatched.Clear();
            moves = 0;
        }

        /// <summary>Nothing that was sent so far is compared with, or sent again.</summary>
        public void Forget()
        {
            sent.Clear();
            Distrust();
        }

        static StateSet FrameOf(List<Fact> facts) => new StateSet
        {
            Values = new JObject(facts.Select(fact => new JProperty(fact.Key.Name, fact.Value.DeepClone()))),
            Contact = facts[0].Key.Contact,
            Hidden = facts[0].Hidden,
        };

        // A fact that was refused last time goes in a frame of its own.
        IEnumerable<List<Fact>> InFrames(IEnumerable<Fact> facts) =>
            facts.GroupBy(fact => (fact.Key.Contact, fact.Hidden, refused.Contains(fact.Key) ? fact : null)).Select(group => group.ToList());

        Fact OnBridge((string, string) key, JToken value, bool hidden) => current.Contains(key) && sent[key].Is(value, hidden) ? sent[key] : null;

        /// <summary>When the facts that keep changing are next sent. One that has come to rest goes soon, even if it is unneeded.</summary>
        double SteadyDue()
        {
            if (!unwatched.IsSupersetOf(unsent.Keys)) return sentAt + WatchedSeconds;
            double due = sentAt + UnneededSeconds;
            foreach (var fact in unsent.Values)
            {
                if (!unneeded.Contains(fact.Key)) return sentAt + SteadySeconds;
                due = Math.Min(due, fact.ChangedAt + SteadySeconds);
            }
            return due;
        }

        void SendUnsent()
        {
            if (unsent.Count == 0) return;
            sentAt = now();
            changing = unsent.Values.Any(fact => fact.Overwritten);
            // A fact that keeps changing gets no new burst, or it would never settle at the steady rate.
            freeAt = Math.Max(freeAt, sentAt - (changing ? 0 : Burst * FrameGapSeconds));
            var changed = new List<Fact>();
            foreach (var fact in unsent.Values)
            {
                if (OnBridge(fact.Key, fact.Value, fact.Hidden) is Fact same) sharing.Add((same, fact));
                else changed.Add(sent[fact.Key] = fact);
                current.Add(fact.Key);
            }
            unsent.Clear();
            foreach (var facts in InFrames(changed)) Send(facts);
        }

        void Send(List<Fact> facts)
        {
            unanswered++;
            freeAt += FrameGapSeconds;
            var frame = FrameOf(facts);
            if (facts.Exists(fact => fact.Overwritten)) frame.Changing = true;
            send(frame, ok => Accepted(facts, ok), error => Refused(facts, error));
        }

        void Accepted(List<Fact> facts, Ok ok)
        {
            unanswered--;
            moves = Math.Max(0, moves - 1);
            var keys = facts.Select(fact => fact.Key);
            refused.ExceptWith(keys);
            if (ok.Unneeded == true) unneeded.UnionWith(keys);
            else unneeded.ExceptWith(keys);
            if (ok.Unwatched == true) unwatched.UnionWith(keys);
            else unwatched.ExceptWith(keys);
            facts.ForEach(fact => fact.Answer.SetResult(ok));
        }

        void Refused(List<Fact> facts, TabletException error)
        {
            if (moves > --unanswered) Distrust();
            bool causedByAFact = CausedByAFact.Contains(error.Code);
            if (causedByAFact && facts.Count > 1)
            {
                SendHalves(facts, error);
                return;
            }
            current.ExceptWith(facts.Select(fact => fact.Key));
            if (causedByAFact) refused.Add(facts[0].Key);
            report(error);
            facts.ForEach(fact => fact.Fail(error));
        }

        /// <summary>Finds the fact that the bridge refuses, so that those which were merged with it do not fail too.</summary>
        void SendHalves(List<Fact> facts, TabletException error)
        {
            List<Fact> again = new List<Fact>(), forgotten = new List<Fact>();
            foreach (var fact in facts)
            {
                if (!sent.TryGetValue(fact.Key, out var latest)) forgotten.Add(fact);
                else if (latest == fact) again.Add(fact);
                else sharing.Add((latest, fact));
            }
            int half = again.Count / 2;
            if (half > 0) Send(again.GetRange(0, half));
            if (again.Count > 0) Send(again.GetRange(half, again.Count - half));
            if (forgotten.Count > 0) report(error);
            forgotten.ForEach(fact => fact.Fail(error));
        }

        sealed class Fact
        {
            public readonly TaskCompletionSource<Ok> Answer = new TaskCompletionSource<Ok>();
            public (string Contact, string Name) Key;
            public JToken Value;
            public bool Hidden;

            /// <summary>Whether it changed again before it was sent.</summary>
            public bool Overwritten;
            public double ChangedAt;

            public bool Is(JToken value, bool hidden) => hidden == Hidden && JToken.DeepEquals(value, Value);

            public void Fail(Exception error)
            {
                Answer.SetException(error);
                // Reading it marks it as seen, or the finalizer would report it a second time.
                _ = Answer.Task.Exception;
            }
        }
    }
}
