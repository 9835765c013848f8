using System;
// Code that only reflection reaches would be stripped from an IL2CPP build. Outside Unity there is no engine to name.
#if UNITY_5_3_OR_NEWER
using Preserved = UnityEngine.Scripting.PreserveAttribute;
#else
using Preserved = System.Attribute;
#endif

namespace TabletBridge
{
    /// <summary>
    /// Lets the model call a method. It may return nothing, a value, a CommandOutcome, a Task of any of those, or be a
    /// coroutine. Its parameters may be numbers, bool, string, enums, and arrays or lists of those; one with a default,
    /// or a nullable one, is optional. A TabletCall or CancellationToken parameter is filled in, unseen by the model.
    /// </summary>
    [AttributeUsage(AttributeTargets.Method)]
    public sealed class TabletCommandAttribute : Preserved
    {
        /// <summary>A command named after its method.</summary>
        public TabletCommandAttribute(string description = "") => Description = description;

        public TabletCommandAttribute(string name, string description)
        {
            Name = name;
            Description = description;
        }

        public string Name { get; }

        /// <summary>Tells the model what it does and when to use it.</summary>
        public string Description { get; }

        /// <summary>Ask the player first.</summary>
        public bool Confirm { get; set; }

        /// <summary>Rules that must all hold: "power" (is true), "deck=2", "trust>=60 || bribed". See Condition.Parse.</summary>
        public string[] When { get; set; }

        /// <summary>Keep its name and description from the model while When does not hold.</summary>
        public bool HiddenUntilAvailable { get; set; }

        /// <summary>Its names before a patch. Their uses and cooldown in older saves count as its own.</summary>
        public string[] RenamedFrom { get; set; }

        /// <summary>The most runs in one line of play; 0 for no limit.</summary>
        public int MaxUses { get; set; }
        public double CooldownSeconds { get; set; }

        /// <summary>Run it every time that it is called, as for a die. Otherwise a turn's repeats of a call do not run again.</summary>
        public bool Repeatable { get; set; }

        /// <summary>The most runs in one turn, its retries included, whatever the arguments; 0 for no limit.</summary>
        public int MaxPerTurn { get; set; }

        /// <summary>Before it runs, check with one more request to the model that the player asked for it.</summary>
        public bool OnlyIfAsked { get; set; }

        /// <summary>How long the bridge waits for the result; 0 for its default.</summary>
        public double TimeoutSeconds { get; set; }

        /// <summary>Keep its results out of summaries and recall.</summary>
        public bool NoMemory { get; set; }

        /// <summary>Other names that the model may use.</summary>
        public string[] Aliases { get; set; }
    }

    /// <summary>
    /// Lets many objects share their commands. This whole number, string or enum becomes the first argument of each,
    /// and a call goes to the object that has the value.
    /// </summary>
    [AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
    public sealed class TabletKeyAttribute : Preserved
    {
        /// <param name="name">The argument's name; default the member's.</param>
        public TabletKeyAttribute(string name = null) => Name = name;

        public string Name { get; }
    }

    /// <summary>Tells the model what an argument means.</summary>
    [AttributeUsage(AttributeTargets.Parameter | AttributeTargets.Field | AttributeTargets.Property)]
    public sealed class DescribeAttribute : Attribute
    {
        public DescribeAttribute(string text) => Text = text;

        public string Text { get; }
    }

    /// <summary>Limits a number, or each number of a list. Both ends are allowed.</summary>
    [AttributeUsage(AttributeTargets.Parameter | AttributeTargets.Field | AttributeTargets.Property)]
    public sealed class BetweenAttribute : Attribute
    {
        public BetweenAttribute(double min, double max)
        {
            Min = min;
            Max = max;
        }

        public double Min { get; }
        public double Max { get; }
    }

    /// <summary>Limits a string, or each string of a list, to these values.</summary>
    [AttributeUsage(AttributeTargets.Parameter | AttributeTargets.Field | AttributeTargets.Property)]
    public sealed class OneOfAttribute : Attribute
    {
        public OneOfAttribute(params string[] values) => Values = values;

        public string[] Values { get; }
    }

    /// <summary>Limits an argument to the list that a fact holds at the time of the call.</summary>
    [AttributeUsage(AttributeTargets.Parameter)]
    public sealed class AllowedByAttribute : Attribute
    {
        public AllowedByAttribute(string fact) => Fact = fact;

        public string Fact { get; }
    }
}
