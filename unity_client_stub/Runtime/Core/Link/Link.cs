using System;
using System.Diagnostics;
using System.Threading.Tasks;
using Newtonsoft.Json.Linq;
using TabletBridge.Frames;

namespace TabletBridge
{
    /// <summary>Time as the game has lived it. A suspended app or a breakpoint counts as one second, so nothing times out on waking.</summary>
    sealed class PumpClock
    {
        readonly Stopwatch watch = Stopwatch.StartNew();
        double last;

        public double Now { get; private set; }

        public void Tick()
        {
            double real = watch.Elapsed.TotalSeconds;
            Now += Math.Min(real - last, 1);
            last = real;
        }
    }

    /// <summary>Keeps one socket up: token, hello, close codes and back-off. It knows nothing of the conversation.</summary>
    sealed class Link
    {
        const double SteadySeconds = 5, HandshakeSeconds = 10;

        readonly TabletOptions options;
        readonly Reporter reporter;
        readonly Random jitter = new Random();
        Task<string> token;
        ITransport transport;
        TabletException refusal;
        string url;
        bool binary, opened;
        int failures;
        double nextAttempt, lastHeard, quietSince, onlineSince;

        public Func<Hello> MakeHello;
        public Action<Frame> Received;
        public Action Dropped;
        public Action<ConnectionState> StateChanged;

        /// <summary>Whether the bridge owes an answer that it gives at once.</summary>
        public Func<bool> Expecting;

        /// <summary>Sends a request that does nothing. A link that has died without closing is noticed only by a missing answer.</summary>
        public Action Probe;

        public Link(TabletOptions options, Reporter reporter)
        {
            this.options = options;
            this.reporter = reporter;
        }

        public PumpClock Clock { get; } = new PumpClock();
        public ConnectionState State { get; private set; }
        public TabletException LastError { get; private set; }

        /// <summary>Counts sockets, so that a request knows whether this one has carried it.</summary>
        public int Socket { get; private set; }

        public void Connect()
        {
            failures = 0;
            nextAttempt = 0;
            if (State != ConnectionState.Online) Become(ConnectionState.Connecting);
        }

        public void Disconnect() => Close(ConnectionState.Offline);

        /// <summary>Takes a fresh socket at once, if one is wanted.</summary>
        public void Restart()
        {
            if (State == ConnectionState.Offline) return;
            failures = 0;
            nextAttempt = 0;
            Close(ConnectionState.Connecting);
        }

        public byte[] Encode(JObject frame) => Json.Encode(frame, binary);

        public void Send(byte[] data) => transport.Send(data, binary);

        public void Pump()
        {
            Clock.Tick();
            if (State == ConnectionState.Offline) return;
            if (url != options.Url)
            {
                // A restarted sidecar has a new port, and the back-off earned by the old one says nothing about it.
                url = options.Url;
                Restart();
            }
            if (State == ConnectionState.Connecting && transport == null && url != null && Clock.Now >= nextAttempt) Dial();

            bool heard = false;
            while (transport != null && transport.TryReceive(out var next))
            {
                heard = true;
                Handle(next);
            }
            if (heard || State != ConnectionState.Online || Expecting()) quietSince = Clock.Now;
            else if (Clock.Now - quietSince > options.SilenceSeconds / 3)
            {
                quietSince = Clock.Now;
                Probe();
            }
            bool waiting = State == ConnectionState.Online ? Expecting() : token != null;
            double patience = transport != null && !opened ? Math.Min(HandshakeSeconds, options.SilenceSeconds) : options.SilenceSeconds;
            if (heard || !waiting) lastHeard = Clock.Now;
            else if (Clock.Now - lastHeard > patience) Retry($"no answer for {patience} s");
        }

        void Dial()
        {
            if (!Uri.TryCreate(url, UriKind.Absolute, out var address) || (address.Scheme != "ws" && address.Scheme != "wss"))
            {
                Refuse(new TabletException("bad_url", $"\"{url}\" is not a WebSocket address. Write it like ws://127.0.0.1:8765/ws."));
                return;
            }
            try
            {
                token ??= options.Token?.Invoke() ?? Task.FromResult<string>(null);
                if (!token.IsCompleted) return;
                token.GetAwaiter().GetResult();
                binary = options.UseMessagePack;
                transport = options.Transport(address);
                opened = false;
                lastHeard = Clock.Now;
                Socket++;
            }
            catch (Exception error)
            {
                reporter.Fault(error);
                Retry(error.Message);
            }
        }

        void Handle(TransportEvent next)
        {
            if (next.Kind == TransportEventKind.Opened)
            {
                opened = true;
                var hello = MakeHello();
                hello.Token = token.Result;
                Send(Encode(hello.ToJson()));
            }
            else if (next.Kind == TransportEventKind.Closed)
            {
                if (next.CloseCode == 4001) Refuse(new TabletException("replaced", "A newer connection has taken this client's place."));
                else Retry(string.IsNullOrEmpty(next.Reason) ? $"closed with code {next.CloseCode}" : next.Reason);
            }
            else
            {
                Frame frame;
                try
                {
                    frame = Frame.Read(Json.Decode(next.Data, next.Kind == TransportEventKind.Binary));
                }
                catch (Exception error)
                {
                    reporter.Fault(new FormatException("The bridge sent a frame that cannot be read.", error));
                    return;
                }
                if (frame != null) Accept(frame);
            }
        }

        void Accept(Frame frame)
        {
            if (State == ConnectionState.Online)
            {
                Received(frame);
            }
            else if (frame is Error error)
            {
                // Acted on now: the close that follows may lose its code on the way.
                refusal = new TabletException(error);
                if (error.Retry) Retry(error.Message);
                else Refuse(refusal);
            }
            else if (frame is Welcome)
            {
                LastError = null;
                onlineSince = Clock.Now;
                State = ConnectionState.Online;
                Received(frame);
                if (State == ConnectionState.Online) StateChanged(State);
            }
        }

        void Refuse(TabletException error)
        {
            LastError = error;
            reporter.Fault(error);
            Close(ConnectionState.Refused);
        }

        void Retry(string reason)
        {
            // A bridge that welcomes and then drops at once must not be hammered, so a welcome alone forgives nothing.
            if (State == ConnectionState.Online && Clock.Now - onlineSince > SteadySeconds) failures = 0;
            double wait = Math.Min(options.MaxRetrySeconds, options.FirstRetrySeconds * Math.Pow(2, Math.Min(failures++, 30)));
            nextAttempt = Clock.Now + Math.Max(wait * (1 - jitter.NextDouble() / 2), refusal?.WaitSeconds ?? 0);
            LastError = refusal ?? new TabletException("disconnected", $"No link to the bridge: {reason}", true);
            Close(ConnectionState.Connecting);
        }

        void Close(ConnectionState next)
        {
            var old = transport;
            bool wasOnline = State == ConnectionState.Online, changed = State != next;
            transport = null;
            token = null;
            refusal = null;
            lastHeard = Clock.Now;
            State = next;
            if (old != null) reporter.Try(old.Dispose);
            if (wasOnline) Dropped();
            if (changed) StateChanged(State);
        }

        void Become(ConnectionState next)
        {
            if (State == next) return;
            State = next;
            StateChanged(next);
        }
    }
}
