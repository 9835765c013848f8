using System;
using System.Collections.Generic;
using System.Threading;
using Newtonsoft.Json.Linq;
using TabletBridge.Frames;

namespace TabletBridge
{
    /// <summary>
    /// A game's end of the bridge, with no engine in it. Use it from the thread that made it and call Pump every frame:
    /// commands, events and the completion of its tasks all happen on that thread. Never block that thread on one of its tasks.
    /// </summary>
    public sealed partial class TabletClient : IDisposable
    {
        public const string DefaultContact = "default";

        readonly int thread = Thread.CurrentThread.ManagedThreadId;
        readonly Reporter reporter = new Reporter();
        readonly List<OpenTurn> turns = new List<OpenTurn>();
        readonly Link link;
        readonly Outbox outbox;
        readonly CallLedger ledger;
        readonly FactQueue facts;
        string slot, identity = Outbox.NewId(), sentCommands, openThread;
        Resume cursor;
        bool paused, pumping, disposed, welcomed;

        public TabletClient(string slot = "main", TabletOptions options = null)
        {
            this.slot = slot;
            Options = options ?? new TabletOptions();
            Bubbles = new BubbleList(reporter);
            Commands = new CommandRegistry(reporter);
            link = new Link(Options, reporter);
            outbox = new Outbox(link, reporter);
            facts = new FactQueue(() => link.Clock.Now, AddToOutbox, Report);
            ledger = new CallLedger(Commands, outbox, facts, reporter, call => reporter.Raise(CallFinished, call));
            link.MakeHello = () => new Hello { Protocol = 1, Slot = this.slot, Client = identity, Resume = cursor, Locale = Options.Locale, Paused = paused };
            link.Received = Receive;
            link.Dropped = () =>
            {
                facts.Distrust();
                outbox.Remove(pending => pending.Lifetime == Lifetime.Socket);
            };
            // Restating the pause changes nothing, and the bridge has to answer it.
            link.Probe = () => RestatePause(first: false);
            link.Expecting = outbox.Expecting;
            link.StateChanged = state =>
            {
                reporter.Raise(StateChanged, state);
                reporter.Raise(Changed);
            };
        }

        public TabletOptions Options { get; }
        public CommandRegistry Commands { get; }
        public BubbleList Bubbles { get; }
        public ConnectionState State => link.State;

        /// <summary>Why the link is down; null while it is up.</summary>
        public TabletException LastError => link.LastError;

        /// <summary>Turns that have not ended. A waiting one has the player's Text, from the moment of Say, even offline.</summary>
        public IReadOnlyList<OpenTurn> Turns => turns;
        public IReadOnlyList<Contact> Contacts { get; private set; } = Array.Empty<Contact>();
        public IReadOnlyList<ProviderInfo> Providers { get; private set; } = Array.Empty<ProviderInfo>();
        public string Provider { get; private set; }

        /// <summary>What the local model is busy with, while it loads or reads a long prompt; otherwise null.</summary>
        public ModelStatus ModelStatus { get; private set; }

        /// <summary>Always true: each contact has its own queue, so several turns may run at once.</summary>
        public bool Parallel => true;

        /// <summary>The most bubbles for one contact; 0 before the first connection.</summary>
        public int BubbleCap { get; private set; }

        /// <summary>The studio's words for the tablet, as the last welcome gave them; null if it has no catalogues.</summary>
        internal JObject Words { get; private set; }

        /// <summary>The locale of Words. Options.Locale may have changed since.</summary>
        internal string WordsLocale { get; private set; }

        /// <summary>The latest calls, oldest first.</summary>
        public IReadOnlyCollection<TabletCall> RecentCalls => ledger.Recent;

        public event Action<ConnectionState> StateChanged;
        public event Action<TurnStart> TurnStarted;
        public event Action<TurnEnd> TurnEnded;
        public event Action<TabletCall> CallFinished;

        /// <summary>A memory table has changed; read it with a TablesGet. Read them all again after Bubbles.Reset.</summary>
        public event Action<TablesChanged> TableChanged;

        /// <summary>Something that a tablet shows may have changed: bubbles, turns, contacts, providers or the state.</summary>
        public event Action Changed;

        /// <summary>For the log: a refused request or connection, a bad command, an exception in the game's code.</summary>
        public event Action<Exception> Faulted
        {
            add => reporter.Faulted += value;
            remove => reporter.Faulted -= value;
        }

        /// <summary>The playthrough. Changing it once connected drops what is unanswered and shows that slot as it stands.</summary>
        public string Slot
        {
            get => slot;
            set
            {
                CheckUsable();
                if (value == slot) return;
                slot = value;
                identity = Outbox.NewId();
                if (welcomed)
                {
                    welcomed = false;
                    load = null;
                    var dropped = LeavePlay(pending => !(pending.Frame is ProviderConfigure || pending.Frame is ContactSet { Transient: true }));
                    (checkpoint, snapshotPlay) = ("", null);
                    link.Restart();
                    ShowNothing();
                    outbox.Abandon(dropped, "the slot changed");
                }
                else
                {
                    link.Restart();
                }
            }
        }

        /// <summary>While true, the bridge holds this game's calls and freezes their timeouts. One already on its way still runs.</summary>
        public bool Paused
        {
            get => paused;
            set
            {
                CheckUsable();
                if (value == paused) return;
                paused = value;
                if (State != ConnectionState.Online) return;
                facts.Flush();
                outbox.Add(new Pending { Frame = new Pause { Paused = value }, Lifetime = Lifetime.Socket });
                // Now, because a suspended app has no next frame.
                Flush();
            }
        }

        /// <summary>The running turn that a new message to this contact would wait for, or null.</summary>
        public OpenTurn RunningTurn(string contact) => turns.Find(turn => turn.Status == OpenTurnStatus.Running && turn.Contact == contact);

        /// <summary>Says which thread the player is looking at, now and after each reconnect, so that a local model can get ready.</summary>
        public void OpenThread(string contact)
        {
            CheckUsable();
            if (contact == openThread) return;
            openThread = contact;
            if (State == ConnectionState.Online) RestateOpenThread();
        }

        /// <summary>Counts the contact's bubbles as read; see BubbleList.Unread. Call it whenever the thread is drawn: offline, the bridge does not hear of it.</summary>
        public void MarkRead(string contact)
        {
            if (!Bubbles.ClearUnread(contact)) return;
            // On a later socket it would also cover bubbles that came meanwhile, which the player has not seen.
            if (State == ConnectionState.Online) outbox.Add(new Pending { Frame = new ThreadRead { Contact = contact }, Lifetime = Lifetime.Socket });
            reporter.Raise(Changed);
        }

        /// <summary>Connects, and from then on reconnects by itself. While it waits to retry, this skips the wait.</summary>
        public void Connect()
        {
            CheckUsable();
            link.Connect();
        }

        /// <summary>Closes the link. Unanswered requests are kept for the next Connect.</summary>
        public void Disconnect()
        {
            CheckUsable();
            link.Disconnect();
        }

        /// <summary>Applies what has arrived, runs commands and sends what is due.</summary>
        public void Pump()
        {
            if (disposed || pumping) return;
            CheckUsable();
            pumping = true;
            try
            {
                ledger.Pump();
                link.Pump();
                facts.Pump(canSend: State == ConnectionState.Online && load == null, inTurn: turns.Count > 0);
                Flush();
            }
            finally
            {
                pumping = false;
            }
        }

        public void Dispose()
        {
            if (disposed) return;
            facts.Flush();
            Flush();
            disposed = true;
            link.Disconnect();
            outbox.Abandon(LeavePlay(_ => true), "the client was disposed");
            facts.Pump(canSend: false, inTurn: false);
        }

        void CheckUsable()
        {
            if (disposed) throw new ObjectDisposedException(nameof(TabletClient));
            if (Thread.CurrentThread.ManagedThreadId != thread)
                throw new InvalidOperationException("Use a TabletClient only from the thread that made it: in Unity, the main thread.");
        }

        void Flush()
        {
            if (State != ConnectionState.Online) return;
            if (Commands.TakeChanged() || sentCommands == null)
            {
                var request = new CommandsSet { Commands = Commands.Listed() };
                string text = Json.Text(request.ToJson());
                if (text != sentCommands)
                {
                    sentCommands = text;
                    // Ahead of anything unsent, so that a turn knows the commands that the game had when the player spoke.
                    outbox.Remove(pending => pending.Frame is CommandsSet && !pending.EverSent);
                    outbox.Add(new Pending { Frame = request, Lifetime = Lifetime.Socket }, first: true);
                }
            }
            outbox.Flush();
        }

        void Receive(Frame frame)
        {
            switch (frame)
            {
                case Welcome welcome:
                    Greet(welcome);
                    break;
                case Ok ok:
                    outbox.Answer(ok);
                    break;
                case Error error:
                    outbox.Answer(error);
                    break;
                case ModelStatus status:
                    ModelStatus = status.State == ModelStatusState.Idle ? null : status;
                    reporter.Raise(Changed);
                    break;
                case CommandCall call when call.Play == Play:
                    ledger.Run(call);
                    break;
                case CommandCall call:
                    ledger.Decline(call, "The game was loading a save, so the command did not run.");
                    break;
                case Snapshot snapshot:
                    Apply(snapshot);
                    break;
                case Sequenced push when HasSnapshot && push.Seq > cursor.Seq:
                    cursor.Seq = push.Seq;
                    Apply(push);
                    break;
                // No snapshot holds the providers, so a change counts even while one is awaited.
                case ProvidersChanged changed when !HasSnapshot:
                    Apply(changed);
                    break;
            }
        }

        void Greet(Welcome welcome)
        {
            welcomed = true;
            ModelStatus = null;
            Provider = welcome.Provider;
            Providers = welcome.Providers ?? Providers;
            Contacts = welcome.Contacts ?? Contacts;
            BubbleCap = welcome.BubbleCap;
            outbox.MaxFrameBytes = Math.Min(Options.MaxFrameBytes, welcome.MaxFrameBytes ?? int.MaxValue);
            (Words, WordsLocale) = (welcome.Words, Options.Locale);
            SuggestionCount = welcome.Suggestions ?? 0;
            CanRetry = welcome.Retry != false;
            CanEdit = welcome.Edit != false;
            // Commands follow hello: inside it, one that the bridge refuses would cost the whole connection.
            sentCommands = null;
            if (!welcome.Resumed) RestoreKeys();
            if (!welcome.Resumed) RestoreContacts();
            // It may have changed since hello left.
            RestatePause(first: true);
            RestateOpenThread();
        }

        // It is only a hint, so a refusal is not reported.
        void RestateOpenThread()
        {
            if (openThread != null) outbox.Add(new Pending { Frame = new ThreadOpen { Contact = openThread }, Lifetime = Lifetime.Socket, Failed = _ => { } });
        }

        void RestatePause(bool first) => outbox.Add(new Pending { Frame = new Pause { Paused = paused }, Lifetime = Lifetime.Socket }, first);

        void Apply(Sequenced push)
        {
            switch (push)
            {
                case TurnStart start:
                    Take(start.Checkpoint, start.Unread);
                    turns.RemoveAll(turn => turn.Request == start.Request);
                    turns.Insert(0, new OpenTurn { Turn = start.Turn, Request = start.Request, Contact = start.Contact, Status = OpenTurnStatus.Running });
                    reporter.Raise(TurnStarted, start);
                    break;
                case TurnEnd end:
                    Take(end.Checkpoint, end.Unread);
                    turns.RemoveAll(turn => turn.Request == end.Request);
                    reporter.Raise(TurnEnded, end);
                    break;
                case CheckpointMoved moved:
                    if (Take(moved.Checkpoint, moved.Unread)) break;
                    return;
                case TablesChanged changed:
                    reporter.Raise(TableChanged, changed);
                    return;
                case BubbleAdd add:
                    // Its turn.start may come a frame later, and until then the words would show twice.
                    if (add.Bubble.Role == BubbleRole.Player && turns.Find(turn => turn.Text == add.Bubble.Text && turn.Contact == add.Bubble.Contact) is OpenTurn due) due.Text = null;
                    Bubbles.Add(add.Bubble);
                    break;
                case BubbleDelta delta:
                    Bubbles.Append(delta.BubbleId, delta.Text);
                    break;
                case BubbleUpdate update:
                    Bubbles.Update(update.Bubble);
                    break;
                case BubbleRemove remove:
                    remove.BubbleIds.ForEach(Bubbles.Remove);
                    break;
                case ContactsChanged changed:
                    Contacts = changed.Contacts;
                    break;
                case ProvidersChanged changed:
                    Provider = changed.Provider;
                    Providers = changed.Providers;
                    break;
            }
            reporter.Raise(Changed);
        }

        void Apply(Snapshot snapshot)
        {
            // Facts that were set before another client's load take the name of the play in which they were true.
            if (snapshot.Play != Play) facts.Flush();
            snapshotPlay = snapshot.Play;
            // During a load, the play that was left stays off the tablet.
            cursor = snapshot.Play == Play ? new Resume { Epoch = snapshot.Epoch, Seq = snapshot.Seq } : null;
            if (!HasSnapshot) return;
            facts.Distrust();
            Take(snapshot.Checkpoint, snapshot.Unread);
            Contacts = snapshot.Contacts ?? Contacts;
            turns.Clear();
            turns.AddRange(snapshot.Turns);
            foreach (var pending in outbox.Unanswered)
            {
                pending.BeforeSnapshot = pending.EverSent;
                if (pending.Frame is Say say && InPlay(say) && !turns.Exists(turn => turn.Request == say.Id)) turns.Add(Waiting(say));
            }
            Bubbles.Replace(snapshot.Bubbles);
            reporter.Raise(Changed);
        }

        static OpenTurn Waiting(Say say) => new OpenTurn { Request = say.Id, Contact = say.Contact, Text = say.Text, Status = OpenTurnStatus.Waiting };
    }
}
