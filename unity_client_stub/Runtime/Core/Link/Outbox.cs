using System;
using System.Collections.Generic;
using Newtonsoft.Json.Linq;
using TabletBridge.Frames;

namespace TabletBridge
{
    enum Lifetime
    {
        /// <summary>Belongs to this play. This client's load drops it; after another's, the bridge refuses it.</summary>
        Play,

        /// <summary>A step of the load in flight. Nothing behind it is sent until it is answered, as it may have to go again.</summary>
        Load,

        /// <summary>Outlives a load, like a key, an export or a call's result.</summary>
        Client,

        /// <summary>Is true only for now, and never goes on a later socket.</summary>
        Socket,
    }

    sealed class Pending
    {
        public string Id;
        public Frame Frame;
        public Lifetime Lifetime;
        public Action<Ok> Done;
        public Action<TabletException> Failed;

        /// <summary>An error that may pass is not final: the request keeps its place and goes again.</summary>
        public bool Insist;

        /// <summary>It was sent before the last snapshot, which may show what it did.</summary>
        public bool BeforeSnapshot;

        public bool EverSent;
        public int LastSocket;
        public double NotBefore;

        /// <summary>Its answer may wait for a vendor, while later requests are answered.</summary>
        public bool IsSlow => Frame is ProviderConfigure || Frame is Generate || Frame is Suggest;
    }

    /// <summary>Requests that have no answer yet, in order. Each goes once on every socket, always under the same id.</summary>
    sealed class Outbox
    {
        readonly List<Pending> queue = new List<Pending>();
        readonly Link link;
        readonly Reporter reporter;

        public Outbox(Link link, Reporter reporter)
        {
            this.link = link;
            this.reporter = reporter;
        }

        public IReadOnlyList<Pending> Unanswered => queue;

        /// <summary>A larger request fails here, since the bridge may close the socket on it without saying which it was.</summary>
        public int MaxFrameBytes { get; set; }

        public static string NewId() => Guid.NewGuid().ToString("N");

        public void Add(Pending pending, bool first = false)
        {
            pending.Id = NewId();
            if (pending.Frame is Request request) request.Id = pending.Id;
            queue.Insert(first ? 0 : queue.Count, pending);
        }

        public bool Expecting()
        {
            foreach (var pending in queue)
                if (pending.LastSocket == link.Socket && !pending.IsSlow) return true;
            return false;
        }

        public void Flush()
        {
            if (link.State != ConnectionState.Online) return;
            foreach (var pending in queue)
            {
                if (pending.LastSocket != link.Socket && pending.NotBefore <= link.Clock.Now)
                {
                    // The id comes first, where the bridge finds it even in a frame that it cannot read.
                    var json = new JObject { ["id"] = pending.Id };
                    pending.Frame.Write(json);
                    byte[] data = link.Encode(json);
                    if (data.Length > MaxFrameBytes)
                    {
                        Fail(pending, new TabletException("frame_too_large", $"{pending.Frame.Type} is {data.Length} bytes, and a frame may have {MaxFrameBytes}."));
                        Flush();
                        return;
                    }
                    pending.EverSent = true;
                    pending.LastSocket = link.Socket;
                    link.Send(data);
                }
                if (pending.Lifetime == Lifetime.Load) return;
            }
        }

        public void Answer(Ok ok)
        {
            var pending = queue.Find(each => each.Id == ok.Id);
            if (pending == null) return;
            queue.Remove(pending);
            if (pending.Done != null) reporter.Raise(pending.Done, ok);
        }

        public void Answer(Error error)
        {
            if (error.Id == null) reporter.Fault(new TabletException(error));
            var pending = queue.Find(each => each.Id == error.Id);
            if (pending == null) return;
            if (pending.Insist && error.Retry)
            {
                pending.LastSocket = 0;
                pending.NotBefore = link.Clock.Now + (error.WaitS ?? 1);
            }
            else
            {
                Fail(pending, new TabletException(error));
            }
        }

        /// <summary>Takes requests out. The caller fails them once its own state is whole, as that runs the game's code.</summary>
        public List<Pending> Remove(Predicate<Pending> which)
        {
            var removed = queue.FindAll(which);
            queue.RemoveAll(which);
            return removed;
        }

        public void Abandon(List<Pending> removed, string why)
        {
            foreach (var pending in removed) reporter.Raise(pending.Failed, new TabletException("abandoned", $"{pending.Frame.Type} was dropped: {why}."));
        }

        void Fail(Pending pending, TabletException error)
        {
            queue.Remove(pending);
            if (pending.Failed != null) reporter.Raise(pending.Failed, error);
            else reporter.Fault(error);
        }
    }
}
