using System.Collections.Generic;
using System.Linq;
using Newtonsoft.Json.Linq;
using TMPro;
using UnityEngine;
using UnityEngine.UI;

namespace TabletBridge
{
    /// <summary>One part of a bubble: prose, reasoning, a command's chip or card, an attachment or a form.</summary>
    [AddComponentMenu("")]
    public sealed class PartView : MonoBehaviour
    {
        public TMP_Text label;
        public Color textColor = new Color(0.93f, 0.95f, 0.97f), detailColor = new Color(0.62f, 0.78f, 0.86f);

        [Tooltip("Shown for a card. Without it, the header is the first line of the label.")]
        public TMP_Text cardHeader;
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

            var card = (part as CommandPart)?.Card;
            string header = card == null ? null : (card.Kind == "confirm" ? words.CallConfirm : null) ?? card.Header;
            cardHeader.Show(header);
            label.color = part is TextPart || card != null ? textColor : detailColor;
            label.Show(part switch
            {
                TextPart text => text.Text.Trim(),
                ReasoningPart reasoning => reasoning.Text.Trim(),
                CommandPart command when card != null => Joined("\n", CardLines(command).Prepend(cardHeader == null ? header : null)),
                CommandPart command => $"{command.Label} - {words.OwnWordsFor(command) ?? command.StatusText}",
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

        static string Joined(string separator, IEnumerable<string> pieces) => string.Join(separator, pieces.Where(piece => !string.IsNullOrEmpty(piece)));

        IEnumerable<string> CardLines(CommandPart command)
        {
            yield return Joined("  ", new[] { command.Card.Title, command.Card.Count });
            // The marks are ASCII, because TextMeshPro's default font has no check mark.
            foreach (var row in command.Card.Rows.Concat(Defaults(command)))
                yield return (row.Done == null ? "" : row.Done.Value ? "[x] " : "[ ] ") + Joined(": ", new[] { row.Label, row.Text });
        }

        /// <summary>The player also allows the arguments that the model left out, which run with the method's defaults.</summary>
        IEnumerable<CardRow> Defaults(CommandPart command)
        {
            if (command.Status != CallStatus.Confirm) yield break;
            if (!(tablet.Client.Commands.Specs.FirstOrDefault(spec => spec.Name == command.Name)?.Parameters?["properties"] is JObject declared)) yield break;
            foreach (var argument in declared.Properties())
                if (command.Args?[argument.Name] == null && Json.OrNull((argument.Value as JObject)?["default"]) is JToken value)
                    yield return new CardRow { Label = argument.Name, Text = value.Type == JTokenType.String ? (string)value : Json.Text(value) };
        }

        /// <summary>A group becomes a heading before its members.</summary>
        static IEnumerable<FormField> Flatten(List<FormField> members) =>
            members == null ? Enumerable.Empty<FormField>() : members.SelectMany(field => Flatten(field.Fields).Prepend(field));
    }
}
