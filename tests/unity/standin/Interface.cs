using System;
using System.Collections.Generic;
using System.Linq;
using StandIn;
using UnityEngine;
using UnityEngine.Events;
using UnityEngine.EventSystems;
using UnityEngine.UI;

namespace UnityEngine.EventSystems
{
    public abstract class UIBehaviour : MonoBehaviour { }
    public enum MoveDirection { Left, Up, Right, Down, None }
    public class AxisEventData { public MoveDirection moveDir { get; set; } }
    public class PointerEventData { }
    public interface IBeginDragHandler { void OnBeginDrag(PointerEventData eventData); }
    public interface IEndDragHandler { void OnEndDrag(PointerEventData eventData); }

    public class BaseInput : UIBehaviour
    {
        public virtual string compositionString => Engine.Composition;
        public virtual bool GetButtonDown(string buttonName) => buttonName == "Cancel" && Engine.CancelPressed;
    }

    public abstract class BaseInputModule : UIBehaviour { public BaseInput input => new BaseInput(); }
    public class StandaloneInputModule : BaseInputModule { public string cancelButton { get; set; } = "Cancel"; }

    public class EventSystem : UIBehaviour
    {
        public static EventSystem current => FindObjectsOfType<EventSystem>().FirstOrDefault();
        public BaseInputModule currentInputModule => GetComponent<BaseInputModule>();
        public GameObject currentSelectedGameObject { get; private set; }
        public bool sendNavigationEvents { get; set; } = true;

        /// <summary>As in Unity, an input field starts editing when it is selected.</summary>
        public void SetSelectedGameObject(GameObject selected)
        {
            if (selected == currentSelectedGameObject) return;
            currentSelectedGameObject?.GetComponent<TMPro.TMP_InputField>()?.DeactivateInputField();
            currentSelectedGameObject = selected;
            selected?.GetComponent<TMPro.TMP_InputField>()?.ActivateInputField();
        }

        /// <summary>Hands this frame's gamepad input to the selected control. Neither input module does so if the control has used up its update event.</summary>
        internal void Process()
        {
            var control = currentSelectedGameObject == null ? null : currentSelectedGameObject.GetComponent<Selectable>();
            var field = control as TMPro.TMP_InputField;
            if (control == null || field?.UsesUpEvents == true) return;
            if (Engine.Stick != MoveDirection.None) control.OnMove(new AxisEventData { moveDir = Engine.Stick });
            else if (Engine.CancelPressed) field?.Cancel();
        }
    }
}

namespace UnityEngine.InputSystem
{
    public sealed class InputAction { public bool triggered => Engine.CancelPressed; }
    public class InputActionReference : ScriptableObject { public InputAction action { get; } = new InputAction(); }

    namespace UI
    {
        public class InputSystemUIInputModule : BaseInputModule { public InputActionReference cancel { get; set; } = new InputActionReference(); }
    }
}

namespace UnityEngine.UI
{
    public class GraphicRaycaster : UIBehaviour { }
    public class RectMask2D : UIBehaviour { }
    public class HorizontalLayoutGroup : HorizontalOrVerticalLayoutGroup { }
    public class VerticalLayoutGroup : HorizontalOrVerticalLayoutGroup { }

    public struct ColorBlock
    {
        public Color normalColor { get; set; }
        public Color highlightedColor { get; set; }
        public Color pressedColor { get; set; }
        public Color selectedColor { get; set; }
    }

    public struct Navigation
    {
        public enum Mode { Automatic, Explicit }
        public Mode mode { get; set; }
        public Selectable selectOnUp { get; set; }
        public Selectable selectOnDown { get; set; }
        public Selectable selectOnLeft { get; set; }
        public Selectable selectOnRight { get; set; }
    }

    public class Selectable : UIBehaviour
    {
        public bool interactable { get; set; } = true;
        public ColorBlock colors { get; set; }
        public Graphic targetGraphic { get; set; }
        public Navigation navigation { get; set; }

        public virtual bool IsInteractable() => interactable;

        /// <summary>Follows explicit links only, as there is no geometry to search.</summary>
        public virtual void OnMove(AxisEventData eventData)
        {
            var next = new[] { navigation.selectOnLeft, navigation.selectOnUp, navigation.selectOnRight, navigation.selectOnDown }[(int)eventData.moveDir];
            if (navigation.mode == Navigation.Mode.Explicit && next != null && next.gameObject.activeInHierarchy) EventSystem.current.SetSelectedGameObject(next.gameObject);
        }
    }

    public abstract class Graphic : UIBehaviour
    {
        public virtual Color color { get; set; }
        public virtual bool raycastTarget { get; set; }
    }

    public class Image : Graphic
    {
        public enum Type { Sliced }
        public Sprite sprite { get; set; }
        public Type type { get; set; }
        public bool preserveAspect { get; set; }
    }

    public class Button : Selectable
    {
        public class ButtonClickedEvent : UnityEvent { }
        public ButtonClickedEvent onClick { get; set; } = new ButtonClickedEvent();
    }

    public class CanvasScaler : UIBehaviour
    {
        public enum ScaleMode { ScaleWithScreenSize }
        public ScaleMode uiScaleMode { get; set; }
        public Vector2 referenceResolution { get; set; }
        public float matchWidthOrHeight { get; set; }
    }

    public class ContentSizeFitter : UIBehaviour
    {
        public enum FitMode { PreferredSize }
        public FitMode verticalFit { get; set; }
    }

    public class LayoutElement : UIBehaviour
    {
        public virtual bool ignoreLayout { get; set; }
        public virtual int layoutPriority { get; set; }
        public virtual float minWidth { get; set; }
        public virtual float minHeight { get; set; }
        public virtual float preferredWidth { get; set; }
        public virtual float preferredHeight { get; set; }
        public virtual float flexibleWidth { get; set; }
        public virtual float flexibleHeight { get; set; }
    }

    public abstract class LayoutGroup : UIBehaviour
    {
        public RectOffset padding { get; set; }
        public TextAnchor childAlignment { get; set; }
    }

    public abstract class HorizontalOrVerticalLayoutGroup : LayoutGroup
    {
        public float spacing { get; set; }
        public bool childControlWidth { get; set; }
        public bool childControlHeight { get; set; }
        public bool childForceExpandWidth { get; set; }
        public bool childForceExpandHeight { get; set; }
    }

    public class LayoutRebuilder
    {
        /// <summary>Stacks the active children, 50 units each.</summary>
        public static void ForceRebuildLayoutImmediate(RectTransform layoutRoot)
        {
            int count = 0;
            foreach (var child in layoutRoot.children.Where(child => child.gameObject.activeSelf)) child.localPosition = new Vector3(0, -50 * count++, 0);
            layoutRoot.rect = new Rect { height = 50 * count };
        }
    }

    public class ScrollRect : UIBehaviour
    {
        public enum MovementType { Clamped }
        public RectTransform content { get; set; }
        public RectTransform viewport { get; set; }
        public bool horizontal { get; set; }
        public MovementType movementType { get; set; }
        public float scrollSensitivity { get; set; }

        float Hidden => Math.Max(0, content.rect.height - viewport.rect.height);

        public float verticalNormalizedPosition
        {
            get => Hidden == 0 ? 0 : 1 - content.anchoredPosition.y / Hidden;
            set => content.anchoredPosition = new Vector2(0, (1 - value) * Hidden);
        }
    }
}

namespace TMPro
{
    public enum FontStyles { Normal, Bold }
    public enum TextWrappingModes { NoWrap, Normal }
    public class TextMeshProUGUI : TMP_Text { }
    public class TMP_FontAsset : ScriptableObject { public static TMP_FontAsset CreateFontAsset(Font font) => new TMP_FontAsset { name = font.name }; }
    public class TMP_Settings : ScriptableObject { public static List<TMP_FontAsset> fallbackFontAssets { get; } = new List<TMP_FontAsset>(); }

    public abstract class TMP_Text : Graphic
    {
        public virtual string text { get; set; } = "";
        public bool richText { get; set; } = true;
        public bool parseCtrlCharacters { get; set; } = true;
        public bool enableWordWrapping { get; set; }
        public TextWrappingModes textWrappingMode { get; set; }
        public float fontSize { get; set; }
        public FontStyles fontStyle { get; set; }
    }

    public class TMP_InputField : Selectable
    {
        public enum ContentType { Standard, Password }
        public class SubmitEvent : UnityEvent<string> { }
        public class OnChangeEvent : UnityEvent<string> { }

        string typed = "";
        bool activating;

        public string text
        {
            get => typed;
            set
            {
                if (typed != value) onValueChanged.Invoke(typed = value);
            }
        }

        public SubmitEvent onSubmit { get; set; } = new SubmitEvent();
        public OnChangeEvent onValueChanged { get; set; } = new OnChangeEvent();
        public TMP_Text textComponent { get; set; }
        public Graphic placeholder { get; set; }
        public ContentType contentType { get; set; }
        public bool richText { get; set; } = true;
        public bool onFocusSelectAll { get; set; } = true;
        public float pointSize { get; set; }
        public bool isFocused { get; private set; }

        public bool restoreOriginalTextOnEscape { get; set; } = true;

        /// <summary>TextMeshPro 3 uses up every event while it is edited; Unity 6 only those of the keyboard.</summary>
        internal bool UsesUpEvents => isFocused && Engine.TextMeshPro3;

        /// <summary>It takes effect in the field's next LateUpdate.</summary>
        public void ActivateInputField() => activating = true;

        internal void LateUpdate()
        {
            if (!activating) return;
            EventSystem.current?.SetSelectedGameObject(gameObject);
            (isFocused, activating) = (true, false);
        }

        /// <summary>TextMeshPro 3 has no handler for it. In Unity 6 it ends editing, and starts it on a field that is only selected.</summary>
        internal void Cancel()
        {
            if (!Engine.TextMeshPro3) (isFocused, activating) = (false, !isFocused);
        }

        public override void OnMove(AxisEventData eventData)
        {
            if (!isFocused || Engine.TextMeshPro3) base.OnMove(eventData);
        }

        public void DeactivateInputField(bool clearSelection = false) => isFocused = false;
    }

    public class TMP_Dropdown : Selectable
    {
        public class OptionData { public string text { get; set; } }
        public class DropdownEvent : UnityEvent<int> { }

        int chosen;

        public int value
        {
            get => chosen;
            set
            {
                if (chosen != value) onValueChanged.Invoke(chosen = value);
            }
        }

        public DropdownEvent onValueChanged { get; set; } = new DropdownEvent();
        public List<OptionData> options { get; } = new List<OptionData>();
        public TMP_Text captionText { get; set; }
        public TMP_Text itemText { get; set; }

        public void SetValueWithoutNotify(int input) => chosen = input;
        public void ClearOptions() => options.Clear();
        public void AddOptions(List<string> options) => this.options.AddRange(options.Select(text => new OptionData { text = text }));
    }

    public static class TMP_DefaultControls
    {
        public struct Resources { public Sprite standard, background, inputField, knob, checkmark, dropdown, mask; }

        public static GameObject CreateText(Resources resources) => Root<TextMeshProUGUI>().gameObject;
        public static GameObject CreateButton(Resources resources) => Text(Root<Button>()).transform.parent.gameObject;

        public static GameObject CreateInputField(Resources resources)
        {
            var field = Root<TMP_InputField>();
            (field.placeholder, field.textComponent) = (Text(field), Text(field));
            return field.gameObject;
        }

        public static GameObject CreateDropdown(Resources resources)
        {
            var dropdown = Root<TMP_Dropdown>();
            (dropdown.captionText, dropdown.itemText) = (Text(dropdown), Text(dropdown));
            return dropdown.gameObject;
        }

        static T Root<T>() where T : Component => new GameObject(typeof(T).Name, typeof(RectTransform)).AddComponent<T>();

        static TMP_Text Text(Component parent)
        {
            var text = Root<TextMeshProUGUI>();
            text.transform.SetParent(parent.transform);
            return text;
        }
    }
}
