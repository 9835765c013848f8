using System;
using System.Collections.Generic;
using System.Threading.Tasks;
using Newtonsoft.Json.Linq;
using TabletBridge.Frames;

namespace TabletBridge
{
    public sealed partial class TabletClient
    {
        string checkpoint = "", snapshotPlay;

        /// <summary>The checkpoint.load or slot.delete that has no answer yet.</summary>
        Pending load;

        /// <summary>Whether a load awaits the bridge's answer. Requests wait behind it, and no call of the play that was left runs.</summary>
        public bool IsLoading => load != null;

        /// <summary>Names all that happens from one load to the next. It is null until the first snapshot or load.</summary>
        string Play => load?.Id ?? snapshotPlay;

        /// <summary>
        /// A short string for the game's save file, which agrees with the world at this instant. It never waits, and
        /// works offline and inside a command. Facts, events, posts and contacts not yet on the bridge's disk travel in it.
        /// A reply that is still streaming is in it up to about a second ago, or up to SaveStreamedText.
        /// </summary>
        public string SaveState() => Capture().ToString();

        /// <summary>Has the bridge save the words streamed so far. Await it, then call SaveState in the same frame as the world is saved.</summary>
        public Task SaveStreamedText() => Send(new CheckpointCreate());

        /// <summary>
        /// Returns the conversation to a SaveState string; null or "" is a new game. Call it as the world is loaded, and
        /// do not wait for it. It fails with unknown_checkpoint if this bridge never had that conversation.
        /// </summary>
        /// <exception cref="TabletException">bad_save, at once and with nothing changed, if the string is damaged.</exception>
        public Task LoadState(string state) => Load(SavedState.Parse(state));

        /// <summary>Starts an empty conversation. Older saves still load.</summary>
        public Task NewGame() => Load(new SavedState());

        /// <summary>Like SaveState at the moment of the call, with the whole conversation in it, for a save that travels. It needs the bridge.</summary>
        public Task<string> SaveConversation()
        {
            var state = Capture();
            var answer = new TaskCompletionSource<string>();
            // An export has no request ids, so no other slot could tell that it holds one of the unsent requests.
            string exported = checkpoint;
            foreach (var pending in outbox.Unanswered)
                pending.Done += ok => state.Unsent.RemoveAll(request => request.Id == ok.Id && ok.Checkpoint == exported);
            void Fetch(string page) => Enqueue(new CheckpointExport { Checkpoint = state.Checkpoint, Cursor = page }, Keep, error => Fail(answer, error));
            void Keep(Ok ok)
            {
                if (!string.IsNullOrEmpty(ok.Data)) state.Pages.Add(ok.Data);
                if (ok.Next != null) Fetch(ok.Next);
                else answer.SetResult(state.ToString());
            }

            if (state.Checkpoint == "") Keep(new Ok());
            else Fetch(null);
            Flush();
            return answer.Task;
        }

        /// <summary>Like LoadState, for a SaveConversation string, on any bridge and in any slot.</summary>
        public Task LoadConversation(string conversation) => LoadState(conversation);

        /// <summary>Erases the slot for good, with every checkpoint in it.</summary>
        public Task<Ok> DeleteSlot() => Load(new SavedState(), new SlotDelete());

        SavedState Capture()
        {
            CheckUsable();
            var state = new SavedState { Checkpoint = checkpoint };
            foreach (var pending in outbox.Unanswered)
            {
                // The world has what this call did. With no snapshot, the checkpoint is the one being loaded, and stays as it is.
                if (pending.Frame is CommandResult result && HasSnapshot) state.Checkpoint += "+" + result.Call;
                if (SavedState.Carries(pending.Frame) && InPlay((Request)pending.Frame)) state.Unsent.Add((Request)Frame.Read(pending.Frame.ToJson()));
            }
            foreach (var request in facts.Unsent) state.Unsent.Add(Stamped(request));
            return state;
        }

        bool InPlay(Request request) => request.Play == null || request.Play == Play;

        /// <summary>Returns whether what is unread has changed.</summary>
        bool Take(string latest, JObject unread)
        {
            if (latest != checkpoint) facts.CheckpointMoved();
            checkpoint = latest;
            return Bubbles.SetUnread(unread);
        }

        Task<Ok> Load(SavedState state, Request last = null)
        {
            CheckUsable();
            // The player's wish to erase a slot is not undone by the new game that follows it.
            var dropped = LeavePlay(pending => pending.Lifetime == Lifetime.Play || (pending.Lifetime == Lifetime.Load && !(pending.Frame is SlotDelete)));
            var answer = new TaskCompletionSource<Ok>();
            var mine = load = new Pending { Frame = last ?? new CheckpointLoad { Checkpoint = state.Checkpoint }, Lifetime = Lifetime.Load, Insist = true };
            checkpoint = state.Checkpoint;

            void Failed(TabletException error)
            {
                if (answer.Task.IsCompleted) return;
                if (load == mine) EndLoad(loaded: false);
                Fail(answer, error);
            }

            void Done(Ok ok)
            {
                if (load == mine) EndLoad(loaded: true);
                answer.SetResult(ok);
            }

            foreach (string page in state.Pages)
                outbox.Add(new Pending { Frame = new CheckpointImport { Data = page }, Lifetime = Lifetime.Load, Insist = true, Failed = Failed });
            (mine.Done, mine.Failed) = (Done, Failed);
            outbox.Add(mine);
            foreach (var request in state.Unsent) Enqueue(request, null, Report);

            ShowNothing();
            outbox.Abandon(dropped, "the game loaded a save");
            Flush();
            return answer.Task;
        }

        void EndLoad(bool loaded)
        {
            // The old play goes on. The bridge may never have heard of this load, as when a page of its import was refused.
            foreach (var pending in outbox.Unanswered)
                if (!loaded && pending.Frame is Request request && request.Play == load.Id) request.Play = snapshotPlay;
            load = null;
            outbox.Remove(pending => pending.Lifetime == Lifetime.Load);
            if (!HasSnapshot) link.Restart();
            reporter.Raise(Changed);
        }

        List<Pending> LeavePlay(Predicate<Pending> which)
        {
            // First, so that what a stopped command's finally block sends is dropped with the rest.
            ledger.AbandonRunning();
            facts.Flush();
            facts.Forget();
            cursor = null;
            turns.Clear();
            return outbox.Remove(which);
        }

        void ShowNothing()
        {
            Bubbles.SetUnread(null);
            Bubbles.Replace(Array.Empty<Bubble>());
            reporter.Raise(Changed);
        }
    }
}
