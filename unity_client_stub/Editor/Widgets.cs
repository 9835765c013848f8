using TMPro;
using UnityEditor;
using UnityEngine;
using UnityEngine.UI;

namespace TabletBridge.Editing
{
    /// <summary>Plain uGUI pieces, laid out by layout groups so that a studio can resize and restyle them.</summary>
    static class Widgets
    {
        const float ControlHeight = 34;
        public static readonly Color Faint = new Color(0.62f, 0.67f, 0.73f), Highlight = new Color(1, 0.82f, 0.4f);

        static TMP_DefaultControls.Resources Skin => new TMP_DefaultControls.Resources
        {
            standard = Builtin("UISprite"),
            background = Builtin("Background"),
            inputField = Builtin("InputFieldBackground"),
            knob = Builtin("Knob"),
            checkmark = Builtin("Checkmark"),
            dropdown = Builtin("DropdownArrow"),
            mask = Builtin("UIMask"),
        };

        public static RectTransform Box(Component parent, string name) => Adopt(parent, name, new GameObject(name, typeof(RectTransform)));

        public static RectTransform Column(Component parent, string name, int padding = 0, float spacing = 6) =>
            Stack<VerticalLayoutGroup>(Box(parent, name), padding, spacing, fillWidth: true);

        public static RectTransform Row(Component parent, string name)
        {
            var row = Stack<HorizontalLayoutGroup>(Box(parent, name), 0, 6, fillWidth: false);
            row.GetComponent<HorizontalLayoutGroup>().childAlignment = TextAnchor.MiddleLeft;
            return row;
        }

        public static Image Paint(Component target, Color color)
        {
            var image = target.gameObject.AddComponent<Image>();
            image.sprite = Builtin("UISprite");
            image.type = Image.Type.Sliced;
            image.color = color;
            return image;
        }

        public static TMP_Text Label(Component parent, string name, float size, Color color)
        {
            // Made active, outside the tablet: a text takes the project's font and defaults only if it wakes untouched.
            var label = Adopt(parent, name, TMP_DefaultControls.CreateText(Skin)).GetComponent<TMP_Text>();
#if UNITY_2023_2_OR_NEWER
            label.textWrappingMode = TextWrappingModes.Normal;
#else
            label.enableWordWrapping = true;
#endif
            label.fontSize = size;
            label.color = color;
            label.raycastTarget = false;
            label.SetPlain("");
            return label;
        }

        public static Button Button(Component parent, string caption, float width = 80, float height = ControlHeight)
        {
            var button = Adopt(parent, caption, TMP_DefaultControls.CreateButton(Skin));
            Size(button, width, height, 0);
            var label = button.GetComponentInChildren<TMP_Text>(true);
            label.fontSize = 15;
            label.SetPlain(caption);
            return Highlighted(button.GetComponent<Button>());
        }

        /// <summary>A button that is as tall as its text needs.</summary>
        public static Button WrappingButton(Component parent, string name)
        {
            var box = Column(parent, name, 8);
            var button = box.gameObject.AddComponent<Button>();
            button.targetGraphic = Paint(box, new Color(1, 1, 1));
            Label(box, "Text", 16, new Color(0.2f, 0.2f, 0.2f));
            return Highlighted(button);
        }

        public static TMP_InputField Input(Component parent, string name)
        {
            var box = Adopt(parent, name, TMP_DefaultControls.CreateInputField(Skin));
            Size(box, 80, ControlHeight, 1);
            var field = box.GetComponent<TMP_InputField>();
            field.pointSize = 16;
            field.richText = false;
            return Highlighted(field);
        }

        public static TMP_Dropdown Dropdown(Component parent, string name)
        {
            var box = Adopt(parent, name, TMP_DefaultControls.CreateDropdown(Skin));
            Size(box, 80, ControlHeight, 1);
            var dropdown = box.GetComponent<TMP_Dropdown>();
            dropdown.ClearOptions();
            return Highlighted(dropdown);
        }

        public static ScrollRect Scroll(Component parent, string name)
        {
            var box = Box(parent, name);
            Size(box, 0, 80, 1).flexibleHeight = 1;
            // Catches the drags and the wheel between bubbles.
            var backdrop = Paint(box, new Color(1, 1, 1, 0.12f));
            var stop = Highlighted(box.gameObject.AddComponent<ScrollStop>());
            stop.targetGraphic = backdrop;
            var colors = stop.colors;
            colors.normalColor = colors.highlightedColor = colors.pressedColor = Color.clear;
            stop.colors = colors;
            var scroll = box.gameObject.AddComponent<ScrollRect>();
            scroll.viewport = Fill(Box(box, "Viewport"));
            scroll.viewport.gameObject.AddComponent<RectMask2D>();
            var content = scroll.content = Column(scroll.viewport, "Content", 0, 8);
            content.anchorMin = new Vector2(0, 1);
            content.anchorMax = Vector2.one;
            content.pivot = new Vector2(0.5f, 1);
            content.sizeDelta = Vector2.zero;
            content.gameObject.AddComponent<ContentSizeFitter>().verticalFit = ContentSizeFitter.FitMode.PreferredSize;
            scroll.horizontal = false;
            scroll.movementType = ScrollRect.MovementType.Clamped;
            scroll.scrollSensitivity = 30;
            return scroll;
        }

        /// <summary>The default tint of a selected control is too faint to follow with a gamepad.</summary>
        public static T Highlighted<T>(T control) where T : Selectable
        {
            var colors = control.colors;
            colors.selectedColor = Highlight;
            control.colors = colors;
            return control;
        }

        public static RectTransform Fill(RectTransform box)
        {
            box.anchorMin = Vector2.zero;
            box.anchorMax = Vector2.one;
            box.sizeDelta = Vector2.zero;
            return box;
        }

        public static LayoutElement Size(Component target, float width, float height, float stretch)
        {
            var element = target.gameObject.AddComponent<LayoutElement>();
            // TMP_InputField asks for the size of its text at priority 1.
            element.layoutPriority = 2;
            element.minWidth = element.preferredWidth = width;
            element.minHeight = element.preferredHeight = height;
            element.flexibleWidth = stretch;
            return element;
        }

        static RectTransform Stack<T>(RectTransform box, int padding, float spacing, bool fillWidth) where T : HorizontalOrVerticalLayoutGroup
        {
            var group = box.gameObject.AddComponent<T>();
            group.padding = new RectOffset(padding, padding, padding, padding);
            group.spacing = spacing;
            group.childControlWidth = group.childControlHeight = true;
            group.childForceExpandWidth = fillWidth;
            group.childForceExpandHeight = false;
            return box;
        }

        static RectTransform Adopt(Component parent, string name, GameObject child)
        {
            child.name = name;
            child.transform.SetParent(parent.transform, false);
            foreach (var part in child.GetComponentsInChildren<Transform>(true)) part.gameObject.layer = parent.gameObject.layer;
            return child.GetComponent<RectTransform>();
        }

        static Sprite Builtin(string name) => AssetDatabase.GetBuiltinExtraResource<Sprite>($"UI/Skin/{name}.psd");
    }
}
