using System;
using System.Globalization;
using Newtonsoft.Json.Linq;
using UnityEngine;
using UnityEngine.Events;

namespace TabletBridge
{
    /// <summary>A command with no code: set it up in the Inspector and wire its events. It is offered while it is enabled.</summary>
    [AddComponentMenu("Tablet Bridge/Tablet Command Event")]
    public sealed class TabletCommandEvent : MonoBehaviour
    {
        public enum ArgumentKind { None, WholeNumber, Number, Text, OnOff }

        public string command = "RingBell";

        [Tooltip("Tells the model what it does and when to use it.")]
        [TextArea]
        public string description = "";

        [Header("Sharing one command")]
        [Tooltip("The argument that picks this object, such as id. Empty if no other object has this command.")]
        public string keyName = "";

        [Tooltip("This object's value for that argument: a whole number or a name.")]
        public string key = "";

        [Header("Argument")]
        public ArgumentKind argument;
        public string argumentName = "value";

        [Tooltip("For a number. No limit while both are 0.")]
        public float min, max;

        [Tooltip("For text. Empty allows any.")]
        public string[] choices = Array.Empty<string>();

        [Header("Rules")]
        [Tooltip("Ask the player first.")]
        public bool confirm;

        [Tooltip("Facts that must hold: power, deck=2, or trust>=60.")]
        public string[] when = Array.Empty<string>();

        [Tooltip("Keep its name and description from the model until those facts hold.")]
        public bool hiddenUntilAvailable;

        [Tooltip("Its names before a patch. Their uses and cooldown in older saves count as its own.")]
        public string[] renamedFrom = Array.Empty<string>();

        [Tooltip("0 for no limit.")]
        public int maxUses;
        public float cooldownSeconds;

        [Tooltip("Run it every time that it is called, as for a die. Otherwise a turn's repeats of a call do not run again.")]
        public bool repeatable;

        [Tooltip("The most runs in one turn, its retries included. 0 for no limit.")]
        public int maxPerTurn;

        [Tooltip("Before it runs, check with one more request to the model that the player asked for it.")]
        public bool onlyIfAsked;

        [Tooltip("While this is not empty, the command is refused and the model is told these words.")]
        public string refusal = "";

        [Header("Events")]
        public UnityEvent called = new UnityEvent();
        public UnityEvent<int> calledWithWholeNumber = new UnityEvent<int>();
        public UnityEvent<float> calledWithNumber = new UnityEvent<float>();
        public UnityEvent<string> calledWithText = new UnityEvent<string>();
        public UnityEvent<bool> calledWithOnOff = new UnityEvent<bool>();

        /// <summary>For other UnityEvents, which cannot set a field.</summary>
        public void SetRefusal(string reason) => refusal = reason;

        void OnEnable()
        {
            if (Tablet.Connection != null) Tablet.Connection.Track(this);
        }

        internal Handler MakeHandler()
        {
            string place = $"The Tablet Command Event on {name}";
            var rules = new TabletCommandAttribute(description)
            {
                Confirm = confirm,
                When = when,
                HiddenUntilAvailable = hiddenUntilAvailable,
                RenamedFrom = renamedFrom,
                MaxUses = maxUses,
                CooldownSeconds = cooldownSeconds,
                Repeatable = repeatable,
                MaxPerTurn = maxPerTurn,
                OnlyIfAsked = onlyIfAsked,
            };
            var handler = new Handler { Spec = Signature.Describe(command.Trim(), rules, place), Place = place, Invoke = Run };
            if (!string.IsNullOrWhiteSpace(keyName))
            {
                handler.KeyName = keyName.Trim();
                handler.Key = Key;
                Signature.AddArgument(handler.Spec, handler.KeyName, ArgumentType.Schema(Key().Type == JTokenType.Integer ? typeof(int) : typeof(string)), true, place);
            }
            if (argument == ArgumentKind.None) return handler;

            var schema = ArgumentType.Schema(TypeOfArgument);
            if (argument == ArgumentKind.Text && choices.Length > 0) schema["enum"] = Json.Array(choices, choice => choice);
            if ((argument == ArgumentKind.WholeNumber || argument == ArgumentKind.Number) && (min != 0 || max != 0))
            {
                if (min > max) throw new CommandSignatureException(place, "Min is above Max.");
                schema["minimum"] = Json.From(min);
                schema["maximum"] = Json.From(max);
            }
            Signature.AddArgument(handler.Spec, argumentName.Trim(), schema, true, place);
            return handler;
        }

        Type TypeOfArgument => argument switch
        {
            ArgumentKind.WholeNumber => typeof(int),
            ArgumentKind.Number => typeof(float),
            ArgumentKind.OnOff => typeof(bool),
            _ => typeof(string),
        };

        JToken Key() => long.TryParse(key, NumberStyles.Integer, CultureInfo.InvariantCulture, out long number) ? (JToken)number : key.Trim();

        object Run(TabletCall call)
        {
            if (!string.IsNullOrEmpty(refusal)) return CommandOutcome.Refuse(refusal);
            object value = argument == ArgumentKind.None ? null : ArgumentType.Read(call.Args[argumentName.Trim()] ?? JValue.CreateNull(), TypeOfArgument, argumentName);
            called.Invoke();
            if (value is int whole) calledWithWholeNumber.Invoke(whole);
            else if (value is float number) calledWithNumber.Invoke(number);
            else if (value is bool on) calledWithOnOff.Invoke(on);
            else if (value is string text) calledWithText.Invoke(text);
            return null;
        }
    }
}
