using System;
using System.Collections.Generic;
using System.Threading.Tasks;
using Newtonsoft.Json.Linq;
using TabletBridge.Frames;

namespace TabletBridge
{
    // Every request may be made offline. Its task ends when the bridge has answered, or fails with a TabletException.
    // It is safe to ignore the task: a refusal also reaches Faulted.
    public sealed partial class TabletClient
    {
        readonly Dictionary<string, ProviderConfigure> keys = new Dictionary<string, ProviderConfigure>();

        /// <summary>The player speaks. Done once it is on disk; the reply arrives in Bubbles.</summary>
        public Task<Ok> Say(string text, string contact = DefaultContact) => Send(new Say { Text = text, Contact = contact });

        /// <summary>The player speaks, and shows something with the words.</summary>
        public Task<Ok> Say(string text, string contact, Attachment attachment) => Send(new Say { Text = text, Contact = contact, Attachment = attachment?.ToJson() });

        /// <summary>Something happened. The model is told and the player is not; with reply, the contact answers.</summary>
        public Task<Ok> Event(string text, bool reply = false, string contact = DefaultContact) =>
            Send(new Event { Text = text, Reply = reply, Contact = contact });

        /// <summary>Shows a written line as it is, with no model.</summary>
        public Task<Ok> Post(string text, string contact = DefaultContact, BubbleRole role = BubbleRole.Ai, Attachment attachment = null) =>
            Send(new Post { Text = text, Contact = contact, Role = role, Attachment = attachment?.ToJson() });

        /// <summary>
        /// Sets a fact about the world; null removes it. A hidden one gates commands and never reaches the model. It may be
        /// called every frame: changes are merged, and the task ends when this value or a later one is on disk.
        /// </summary>
        public Task<Ok> SetFact(string name, object value, bool hidden = false, string contact = null)
        {
            CheckUsable();
            return facts.Set(name, Json.From(value), hidden, contact);
        }

        /// <summary>Adds or changes a character. What is left out stays as it is.</summary>
        public Task<Ok> SetContact(string id, string name = null, string systemPrompt = null, IEnumerable<string> commands = null, bool? visible = null) =>
            Send(new ContactSet { Contact = id, Name = name, SystemPrompt = systemPrompt, Commands = commands == null ? null : new List<string>(commands), Visible = visible });

        /// <summary>Stops every turn that is running now. Each is named, so that a resend cannot stop a later one.</summary>
        public Task<Ok> Stop() => Stop(null);

        /// <summary>Stops the turn that this contact is running now, and no other.</summary>
        public Task<Ok> Stop(string contact)
        {
            CheckUsable();
            var stopping = turns.FindAll(turn => turn.Status == OpenTurnStatus.Running && (contact == null || turn.Contact == contact));
            if (stopping.Count == 0) return Task.FromResult(new Ok { Cancelled = false });
            var answer = new TaskCompletionSource<Ok>();
            int left = stopping.Count;
            bool cancelled = false;
            void Done(Ok ok)
            {
                ok.Cancelled = cancelled |= ok.Cancelled == true;
                if (--left == 0) answer.SetResult(ok);
            }

            void Failed(TabletException error)
            {
                if (!answer.Task.IsCompleted) Fail(answer, error);
            }

            foreach (var turn in stopping) Enqueue(new Cancel { Turn = turn.Turn }, Done, Failed);
            Flush();
            return answer.Task;
        }

        /// <summary>Answers a player bubble (default: the last) again on a new branch, with new words if text is given.</summary>
        public Task<Ok> Retry(string bubble = null, string text = null) => Send(new Retry { Bubble = bubble, Text = text });

        /// <summary>Steps to another version of a player bubble; see Bubble.Branches.</summary>
        public Task<Ok> SetBranch(string bubble, int index) => Send(new BranchSet { Bubble = bubble, Index = index });

        /// <summary>The player's answer for a CommandPart whose status is Confirm.</summary>
        public Task<Ok> Confirm(string call, bool allow) => Send(new Confirm { Call = call, Allow = allow });

        /// <summary>Answers the open forms of a bubble, by FormField.Key.</summary>
        public Task<Ok> SubmitForm(string bubble, IDictionary<string, object> values) =>
            Send(new FormSubmit { Bubble = bubble, Values = (JObject)Json.From(new Dictionary<string, object>(values)) });

        public Task<Ok> DiscardForm(string bubble) => Send(new FormDiscard { Bubble = bubble });

        public Task<Ok> Report(string bubble, string reason = "") => Send(new BubbleReport { Bubble = bubble, Reason = reason });

        public Task<Ok> SetProvider(string provider, OnSwitch? onSwitch = null) => Send(new ProviderSet { Provider = provider, OnSwitch = onSwitch });

        /// <summary>Gives the bridge a key, tried first if test is set. Both sides hold it in memory only; a restarted bridge gets it again.</summary>
        public Task<Ok> ConfigureProvider(string provider, string apiKey, string model = null, bool test = false) =>
            Send(new ProviderConfigure { Provider = provider, ApiKey = apiKey, Model = model, Test = test });

        /// <summary>The latest bubbles before one, oldest first, in Ok.Bubbles. HistoryPager does the paging.</summary>
        public Task<Ok> GetHistory(string contact = null, string before = null, int limit = 50, string query = null) =>
            Send(new HistoryGet { Contact = contact, Before = before, Limit = limit, Query = query });

        /// <summary>Sends any request of the protocol. It is copied, and given a fresh id.</summary>
        public Task<Ok> Send(Request request)
        {
            CheckUsable();
            switch (request)
            {
                case CheckpointLoad jump: return Load(new SavedState { Checkpoint = jump.Checkpoint ?? "" });
                case SlotDelete _: return DeleteSlot();
                case Pause _: case CommandsSet _: throw new ArgumentException("Use Paused and Commands, which also hold after a reconnect.");
            }
            var answer = new TaskCompletionSource<Ok>();
            Enqueue((Request)Frame.Read(request.ToJson()), answer.SetResult, error => Fail(answer, error));
            Flush();
            return answer.Task;
        }

        internal void Enqueue(Request request, Action<Ok> done, Action<TabletException> failed)
        {
            facts.Flush();
            if (request is StateSet) facts.Forget();
            AddToOutbox(request, done, failed);
        }

        Request Stamped(Request request)
        {
            if (request is Timed timed && timed.GameTime == null && Options.GameTime != null) timed.GameTime = Json.From(Options.GameTime());
            return request;
        }

        void AddToOutbox(Request request, Action<Ok> done, Action<TabletException> failed)
        {
            if (request is Say || request is Event { Reply: true } || request is Retry || request is FormSubmit) Commands.Refresh();

            bool outlivesLoad = request is ProviderSet || request is ProviderConfigure || request is CheckpointExport || request is BubbleReport || request is ContactSet { Transient: true };
            request.Play = Play;
            var pending = new Pending { Frame = Stamped(request), Lifetime = outlivesLoad ? Lifetime.Client : Lifetime.Play };
            pending.Done = ok =>
            {
                if (request is ProviderConfigure key) RememberKey(key);
                if (request is ContactSet { Transient: true } change) RememberContact(change);
                // An old checkpoint marks the answer to a repeat. The snapshot held that whole turn, so no frame will end it.
                if (pending.BeforeSnapshot && ok.Checkpoint != checkpoint) ForgetWaiting(request);
                done?.Invoke(ok);
            };
            pending.Failed = error =>
            {
                ForgetWaiting(request);
                failed(error);
            };
            outbox.Add(pending);
            if (request is Say say)
            {
                turns.Add(Waiting(say));
                reporter.Raise(Changed);
            }
        }

        void ForgetWaiting(Request request)
        {
            if (turns.RemoveAll(turn => turn.Request == request.Id && turn.Turn == null) > 0) reporter.Raise(Changed);
        }

        void Fail<T>(TaskCompletionSource<T> answer, TabletException error)
        {
            Report(error);
            answer.SetException(error);
            // Reading it marks it as seen, or the finalizer would report it a second time.
            _ = answer.Task.Exception;
        }

        void Report(TabletException error)
        {
            if (error.Code != "abandoned" && error.Code != "cancelled") reporter.Fault(error);
        }

        void RememberKey(ProviderConfigure key)
        {
            keys.TryGetValue(key.Provider, out var old);
            keys[key.Provider] = new ProviderConfigure { Provider = key.Provider, ApiKey = key.ApiKey ?? old?.ApiKey, Model = key.Model ?? old?.Model };
        }

        void RestoreKeys()
        {
            foreach (var key in keys.Values)
                if (!HasUnansweredRestore(key)) outbox.Add(new Pending { Frame = key, Lifetime = Lifetime.Client }, first: true);
        }

        bool HasUnansweredRestore(ProviderConfigure key)
        {
            foreach (var pending in outbox.Unanswered)
                if (pending.Frame == key) return true;
            return false;
        }
    }
}
