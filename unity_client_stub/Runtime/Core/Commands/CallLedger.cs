using System;
using System.Collections.Generic;
using Newtonsoft.Json.Linq;
using TabletBridge.Frames;

namespace TabletBridge
{
    /// <summary>Every call that this client has met. A reconnect resends unanswered calls; without this, the player is paid twice.</summary>
    sealed class CallLedger
    {
        // The bridge never repeats a call once it has acknowledged the result, so these are only a margin.
        const int AcknowledgedKept = 1024;
        const int RecentKept = 50;

        /// <summary>By call id; the value is null while the call runs, and for one abandoned by a load.</summary>
        readonly Dictionary<string, CommandResult> results = new Dictionary<string, CommandResult>();
        readonly HashSet<string> sending = new HashSet<string>();
        readonly Queue<string> acknowledged = new Queue<string>();
        readonly List<RunningCall> running = new List<RunningCall>();
        readonly List<RunningCall> abandoned = new List<RunningCall>();
        readonly CommandRegistry registry;
        readonly Outbox outbox;
        readonly FactQueue facts;
        readonly Reporter reporter;
        readonly Action<TabletCall> finished;

        public readonly Queue<TabletCall> Recent = new Queue<TabletCall>();

        public CallLedger(CommandRegistry registry, Outbox outbox, FactQueue facts, Reporter reporter, Action<TabletCall> finished)
        {
            this.registry = registry;
            this.outbox = outbox;
            this.facts = facts;
            this.reporter = reporter;
            this.finished = finished;
        }

        public void Run(CommandCall frame)
        {
            if (Repeated(frame)) return;
            var call = new RunningCall(new TabletCall(frame), reporter, Ended);
            results[frame.Call] = null;
            running.Add(call);
            Recent.Enqueue(call.Call);
            if (Recent.Count > RecentKept) Recent.Dequeue();
            call.Start(registry);
        }

        public void Decline(CommandCall frame, string reason)
        {
            if (!Repeated(frame)) Send(new CommandResult { Call = frame.Call, Error = reason });
        }

        public void Pump()
        {
            if (running.Count > 0) Array.ForEach(running.ToArray(), call => call.Pump());
            if (abandoned.Count > 0) Array.ForEach(abandoned.ToArray(), call => call.Pump());
        }

        /// <summary>What still runs belongs to a play that the game has left: it is stopped, and never answered.</summary>
        public void AbandonRunning()
        {
            var calls = running.ToArray();
            running.Clear();
            abandoned.AddRange(calls);
            foreach (var call in calls)
            {
                registry.Unpin(call.Call.Id);
                call.Interrupt();
            }
        }

        bool Repeated(CommandCall frame)
        {
            if (!results.TryGetValue(frame.Call, out var known)) return false;
            if (known != null && !sending.Contains(frame.Call)) Send(known);
            return true;
        }

        void Ended(RunningCall call)
        {
            if (running.Remove(call))
            {
                var outcome = call.Call.Outcome;
                Send(new CommandResult { Call = call.Call.Id, Ok = outcome.Succeeded, Error = outcome.Reason, MemoryText = outcome.MemoryText, Value = ValueOf(call.Call) });
            }
            abandoned.Remove(call);
            finished(call.Call);
        }

        JToken ValueOf(TabletCall call)
        {
            try
            {
                return Json.From(call.Outcome.Value);
            }
            catch (Exception error)
            {
                // The command did run. Calling it a failure would invite the model to run it again.
                reporter.Fault(new ArgumentException($"The result of {call.Name} cannot be sent as JSON.", error));
                return "Done, but the result could not be sent.";
            }
        }

        void Send(CommandResult result, bool shortened = false)
        {
            results[result.Call] = result;
            sending.Add(result.Call);
            // The rules of the next call may depend on a fact that this command has set.
            facts.Flush();
            outbox.Add(new Pending
            {
                Frame = result,
                // A save may name the call as finished, and then the bridge needs its result even after a load.
                Lifetime = Lifetime.Client,
                Insist = true,
                Done = _ =>
                {
                    Settle(result.Call);
                    acknowledged.Enqueue(result.Call);
                    if (acknowledged.Count > AcknowledgedKept) results.Remove(acknowledged.Dequeue());
                },
                Failed = error =>
                {
                    if (error.Code != "abandoned") reporter.Fault(error);
                    // The bridge could not read the frame, so it still waits to hear whether the command ran.
                    const string note = "The result could not be sent.";
                    if (!shortened && (error.Code == "frame_too_large" || error.Code == "too_deep" || error.Code == "bad_frame"))
                        Send(new CommandResult { Call = result.Call, Ok = result.Ok, Value = result.Ok ? note : null, Error = result.Ok ? null : note }, true);
                    else Settle(result.Call);
                },
            });
        }

        void Settle(string call)
        {
            sending.Remove(call);
            registry.Unpin(call);
        }
    }
}
