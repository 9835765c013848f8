using System;
using System.Threading.Tasks;

namespace TabletBridge
{
    /// <summary>How a client connects. A change applies from the next connection.</summary>
    public sealed class TabletOptions
    {
        /// <summary>ws:// or wss://. While it is null the client waits, as it does for a sidecar that is starting.</summary>
        public string Url = "ws://127.0.0.1:8765/ws";

        /// <summary>Asked on the main thread before every connection, so a token may be short-lived. A failure is retried.</summary>
        public Func<Task<string>> Token;

        /// <summary>The player's language, such as "zh-CN" or "ja". Null is English.</summary>
        public string Locale;

        public bool UseMessagePack;

        /// <summary>The game's own clock, as a number or text, stamped on what is said, posted and set.</summary>
        public Func<object> GameTime;

        /// <summary>The wait before reconnecting doubles from the first value to the second, less up to half at random.</summary>
        public double FirstRetrySeconds = 0.25, MaxRetrySeconds = 5;

        /// <summary>How long the bridge may stay silent while it owes an answer before the link counts as dead. An idle link is probed after a third of this.</summary>
        public double SilenceSeconds = 30;

        /// <summary>Set it if a proxy takes less in one frame than the bridge does. A request over either limit fails without being sent.</summary>
        public int MaxFrameBytes = int.MaxValue;

#if UNITY_WEBGL && !UNITY_EDITOR
        public Func<Uri, ITransport> Transport = url => new WebGLTransport(url);
#else
        public Func<Uri, ITransport> Transport = url => new SocketTransport(url);
#endif
    }

    public enum ConnectionState
    {
        /// <summary>Not asked to connect, or told to disconnect.</summary>
        Offline,

        /// <summary>Connecting, or waiting to try again.</summary>
        Connecting,
        Online,

        /// <summary>Trying again would not help; see LastError. Connect() starts over.</summary>
        Refused,
    }

    /// <summary>
    /// A request or the connection failed. Code is one of the bridge's, or abandoned (a load or Dispose dropped the
    /// request), bad_save, bad_url, replaced or disconnected.
    /// </summary>
    public sealed class TabletException : Exception
    {
        public TabletException(string code, string message, bool retry = false) : base(message)
        {
            Code = code;
            Retry = retry;
        }

        internal TabletException(Frames.Error error) : this(error.Code, error.Message, error.Retry)
        {
            Detail = error.Detail;
            WaitSeconds = error.WaitS;
        }

        public string Code { get; }

        /// <summary>The cause in a programmer's words, when Message is a sentence for the player.</summary>
        public string Detail { get; }

        /// <summary>How long until a retry may succeed, if the bridge knows.</summary>
        public double? WaitSeconds { get; }

        /// <summary>Whether the same request may succeed later.</summary>
        public bool Retry { get; }
    }
}
