using System.Collections.Generic;
using System.Linq;
using Newtonsoft.Json.Linq;
using TMPro;
using UnityEngine;
using UnityEngine.UI;

namespace TabletBridge
{
    /// <summary>One part of a bubble: prose, reasoning, a command with its confirmation, an attachment or a form.</summary>
    [AddComponentMenu("")]
    public sealed class PartView : MonoBehaviour
    {
        public TMP_Text label;
        public Color textColor = new Color(0.93f, 0.95f, 0.97f), detailColor = new Color(0.62f, 0.78f, 0.86f);
        public Image picture;
        public Button pictureButton;
        public RectTransform confirmRow;
        public Button allowButton, denyButton;
        public RectTransform fields;
        public FormFieldView fieldTemplate;

        readonly Controls controls = new Controls();
        readonly List<FormField> questions = new List<FormField>();
        ViewPool<FormFieldView> pool;
        TabletController tablet;
        Part part;
        string bubble;

        void OnEnable()
        {
            controls.OnClick(allowButton, () => Answer(true));
            controls.OnClick(denyButton, () => Answer(false));
            controls.OnClick(pictureButton, () =>
            {
                if (tablet.TakePress()) tablet.attachmentOpened.Invoke(((AttachmentPart)part).Asset);
            });
        }

        void OnDisable() => controls.Clear();

        internal void Draw(TabletController owner, string bubbleId, Part next, bool live)
        {
            tablet = owner;
            part = next;
            bubble = bubbleId;
            var words = tablet.Strings;
            var sprite = part is AttachmentPart attachment && picture != null ? tablet.SpriteFor(attachment) : null;
            picture.Show(sprite != null);
            if (picture != null) picture.sprite = sprite;

            label.color = part is TextPart ? textColor : detailColor;
            label.Show(part switch
            {
                TextPart text => text.Text.Trim(),
                ReasoningPart reasoning => reasoning.Text.Trim(),
                CommandPart command => Describe(command, words),
                AttachmentPart sent => sent.Caption ?? (sprite == null ? sent.Asset : null),
                FormPart { Status: FormPartStatus.Open } form => live ? null : string.Join(", ", Flatten(form.Fields).Select(field => field.Label)),
                FormPart form => form.Summary ?? (form.Status == FormPartStatus.Discarded ? words.Discarded : null),
                _ => null,
            });

            bool asks = live && part is CommandPart { Status: CallStatus.Confirm };
            confirmRow.Show(asks);
            Controls.Offer(allowButton, asks, words.Allow, tablet.Awaits(bubble));
            Controls.Offer(denyButton, asks, words.Deny, tablet.Awaits(bubble));

            questions.Clear();
            if (live && part is FormPart { Status: FormPartStatus.Open } open) questions.AddRange(Flatten(open.Fields));
            fields.Show(questions.Count > 0);
            pool ??= new ViewPool<FormFieldView>(fieldTemplate, fields);
            pool.Show(questions, index => index.ToString(), (view, field) => view.Draw(tablet, bubbleId, field));
        }

        void Answer(bool allow) => tablet.Act(bubble, () => tablet.Client.Confirm(((CommandPart)part).Call, allow));

        string Describe(CommandPart command, TabletStrings words)
        {
            var args = (JObject)command.Args?.DeepClone() ?? new JObject();
            if (command.Status == CallStatus.Confirm) AddDefaults(command.Name, args);
            return $"{command.Name}({string.Join(", ", args.Properties().Select(arg => $"{arg.Name}: {Json.Text(arg.Value)}"))}) - {words.Of(command)}";
        }

        /// <summary>The player also allows the arguments that the model left out, which run with the method's defaults.</summary>
        void AddDefaults(string name, JObject args)
        {
            if (!(tablet.Client.Commands.Specs.FirstOrDefault(spec => spec.Name == name)?.Parameters?["properties"] is JObject declared)) return;
            foreach (var argument in declared.Properties())
                if (args[argument.Name] == null) Json.Put(args, argument.Name, (argument.Value as JObject)?["default"]);
        }

        /// <summary>A group becomes a heading before its members.</summary>
        static IEnumerable<FormField> Flatten(List<FormField> members) =>
            members == null ? Enumerable.Empty<FormField>() : members.SelectMany(field => Flatten(field.Fields).Prepend(field));
    }
}
