using System;
using System.Collections.Generic;
using System.IO;
using StandIn;

namespace UnityEngine
{
    public enum FindObjectsSortMode { None }
    public enum PrimitiveType { Cube }
    public enum RenderMode { ScreenSpaceOverlay }
    public enum RuntimeInitializeLoadType { SubsystemRegistration }
    public enum RuntimePlatform { WindowsEditor, WindowsPlayer, OSXEditor, OSXPlayer, LinuxEditor, LinuxPlayer }
    public enum SystemLanguage { English, Chinese, ChineseSimplified, ChineseTraditional, Hungarian, Japanese }
    public enum TextAnchor { MiddleLeft, MiddleCenter }

    public sealed class AddComponentMenu : Attribute { public AddComponentMenu(string menuName) { } }
    public sealed class DisallowMultipleComponent : Attribute { }
    public class HeaderAttribute : Attribute { public HeaderAttribute(string header) { } }
    public class RuntimeInitializeOnLoadMethodAttribute : Attribute { public RuntimeInitializeOnLoadMethodAttribute(RuntimeInitializeLoadType loadType) { } }
    public sealed class TextAreaAttribute : Attribute { }
    public class TooltipAttribute : Attribute { public TooltipAttribute(string tooltip) { } }

    public class DefaultExecutionOrder : Attribute
    {
        public DefaultExecutionOrder(int order) => this.order = order;
        public int order { get; }
    }

    public sealed class RequireComponent : Attribute
    {
        public Type m_Type0;
        public RequireComponent(Type requiredComponent) => m_Type0 = requiredComponent;
    }

    public struct Vector2
    {
        public float x, y;
        public Vector2(float x, float y) => (this.x, this.y) = (x, y);
        public static Vector2 zero => default;
        public static Vector2 one => new Vector2(1, 1);
        public static Vector2 operator +(Vector2 a, Vector2 b) => new Vector2(a.x + b.x, a.y + b.y);
    }

    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) => (this.x, this.y, this.z) = (x, y, z);
        public Vector3 normalized => this;
        public static Vector3 up => new Vector3(0, 1, 0);
        public static Vector3 operator +(Vector3 a, Vector3 b) => new Vector3(a.x + b.x, a.y + b.y, a.z + b.z);
        public static Vector3 operator *(Vector3 a, float d) => new Vector3(a.x * d, a.y * d, a.z * d);
    }

    public struct Color
    {
        public float r, g, b, a;
        public Color(float r, float g, float b) : this(r, g, b, 1) { }
        public Color(float r, float g, float b, float a) => (this.r, this.g, this.b, this.a) = (r, g, b, a);
        public static Color clear => default;
        public static Color yellow => new Color(1, 1, 0);
    }

    public struct Rect
    {
        public float height { get; set; }
        public float yMin => -height;
        public float yMax => 0;
    }

    public struct Bounds
    {
        public Vector3 min { get; set; }
        public Vector3 max { get; set; }
    }

    public sealed class RectTransformUtility
    {
        /// <summary>Every control is 30 units high, and lies at the top of its row.</summary>
        public static Bounds CalculateRelativeRectTransformBounds(Transform root, Transform child)
        {
            float top = 0;
            for (var each = child; each != root; each = each.parent) top += each.localPosition.y + ((RectTransform)each).anchoredPosition.y;
            return new Bounds { min = new Vector3(0, top - 30, 0), max = new Vector3(0, top, 0) };
        }
    }

    public class RectOffset { public RectOffset(int left, int right, int top, int bottom) { } }
    public class ScriptableObject : Object { }
    public sealed class Font : Object { }
    public sealed class Sprite : Object { }
    public sealed class Light : Behaviour { public Color color { get; set; } }
    public sealed class Canvas : Behaviour { public RenderMode renderMode { get; set; } }
    public sealed class GUIStyle { }
    public sealed class GUILayoutOption { }
    public class GUIUtility { public static void ExitGUI() { } }

    public class GUILayout
    {
        public static bool Button(string text, params GUILayoutOption[] options) => false;
        public static void Label(string text, params GUILayoutOption[] options) => Engine.Drawn.Add(text);
        public static void Label(string text, GUIStyle style, params GUILayoutOption[] options) => Engine.Drawn.Add(text);
    }

    public class Time
    {
        public static int frameCount { get; internal set; }
        public static float unscaledTime { get; internal set; }
        public static float unscaledDeltaTime => 0.02f;
    }

    public class Application
    {
        public static RuntimePlatform platform => RuntimePlatform.LinuxEditor;
        public static SystemLanguage systemLanguage { get; set; }
        public static string streamingAssetsPath => Path.Combine(Engine.Folder, "Assets", "StreamingAssets");
        public static string persistentDataPath => Path.Combine(Engine.Folder, "Data");
    }

    public class Debug
    {
        public static void Log(object message) { }
        public static void Log(object message, Object context) { }
        public static void LogWarning(object message) => Engine.Warnings.Add(message.ToString());
        public static void LogWarning(object message, Object context) => LogWarning(message);
        public static void LogError(object message, Object context) => Engine.Errors.Add(message.ToString());
        public static void LogException(Exception exception, Object context) => LogError(exception, context);
    }

    public class TextAsset : Object
    {
        public TextAsset(string text) => this.text = text;

        public string text { get; }
    }

    public sealed class Resources
    {
        public static T Load<T>(string path) where T : Object => Engine.Assets.TryGetValue(path, out var asset) ? asset as T : null;
    }

    public class PlayerPrefs
    {
        static readonly Dictionary<string, string> Values = new Dictionary<string, string>();
        public static string GetString(string key, string defaultValue) => Values.TryGetValue(key, out string value) ? value : defaultValue;
        public static void SetString(string key, string value) => Values[key] = value;
        public static void Save() { }
    }
}

namespace UnityEngine.Scripting
{
    public class PreserveAttribute : Attribute { }
}

namespace UnityEngine.Events
{
    public delegate void UnityAction();
    public delegate void UnityAction<T0>(T0 arg0);
    public delegate void UnityAction<T0, T1>(T0 arg0, T1 arg1);

    public abstract class UnityEventBase { }

    public class UnityEvent : UnityEventBase
    {
        UnityAction listeners;
        public void AddListener(UnityAction call) => listeners += call;
        public void RemoveListener(UnityAction call) => listeners -= call;
        public void Invoke() => listeners?.Invoke();
    }

    public class UnityEvent<T0> : UnityEventBase
    {
        UnityAction<T0> listeners;
        public void AddListener(UnityAction<T0> call) => listeners += call;
        public void RemoveListener(UnityAction<T0> call) => listeners -= call;
        public void Invoke(T0 arg0) => listeners?.Invoke(arg0);
    }
}

namespace UnityEngine.SceneManagement
{
    public struct Scene { public GameObject[] GetRootGameObjects() => Engine.Objects.FindAll(each => each.transform.parent is null).ToArray(); }
    public enum LoadSceneMode { Single }

    public class SceneManager
    {
        public static event Events.UnityAction<Scene, LoadSceneMode> sceneLoaded;
        internal static void Loaded() => sceneLoaded?.Invoke(default, default);
    }
}
