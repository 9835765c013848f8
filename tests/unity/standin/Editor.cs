using System;
using System.Collections.Generic;
using StandIn;
using UnityEngine;
using Object = UnityEngine.Object;

namespace UnityEditor
{
    public enum BuildTarget { StandaloneWindows, StandaloneWindows64, StandaloneOSX, StandaloneLinux64, WebGL, Android }
    public enum MessageType { Info, Warning }
    public enum PauseState { Paused, Unpaused }

    public class InitializeOnLoadMethodAttribute : Attribute { }
    public class Undo { public static void RegisterCreatedObjectUndo(Object objectToUndo, string name) { } }
    public sealed class PlayerSettings { public class Android { public static bool forceInternetPermission { get; set; } } }
    public sealed class Selection { public static GameObject activeGameObject { get; set; } }

    public sealed class MenuItem : Attribute
    {
        public string menuItem;
        public MenuItem(string itemName) => menuItem = itemName;
        public MenuItem(string itemName, bool isValidateFunction, int priority) => menuItem = itemName;
    }

    public sealed class AssetDatabase
    {
        public static void Refresh() { }
        public static T GetBuiltinExtraResource<T>(string path) where T : Object => null;
    }

    public sealed class EditorApplication
    {
        public static bool isPlaying => Engine.Playing;
        public static event Action<PauseState> pauseStateChanged { add { } remove { } }
    }

    public sealed class EditorPrefs
    {
        static readonly Dictionary<string, string> Values = new Dictionary<string, string>();
        public static string GetString(string key, string defaultValue) => Values.TryGetValue(key, out string value) ? value : defaultValue;
        public static void SetString(string key, string value) => Values[key] = value;
        public static void DeleteKey(string key) => Values.Remove(key);
    }

    public class EditorUtility
    {
        public static string OpenFilePanel(string title, string directory, string extension) => "";
        public static void RevealInFinder(string path) { }

        public static bool DisplayDialog(string title, string message, string ok)
        {
            Engine.Drawn.Add(message);
            return true;
        }
    }

    public sealed class EditorStyles
    {
        public static GUIStyle boldLabel => null;
        public static GUIStyle wordWrappedLabel => null;
    }

    public sealed class EditorGUILayout
    {
        public static Vector2 BeginScrollView(Vector2 scrollPosition, params GUILayoutOption[] options) => scrollPosition;
        public static Rect BeginHorizontal(params GUILayoutOption[] options) => default;
        public static void EndScrollView() { }
        public static void EndHorizontal() { }
        public static void Space() { }
        public static void HelpBox(string message, MessageType type) => Engine.Drawn.Add(message);
    }

    public class EditorWindow : ScriptableObject
    {
        public static T GetWindow<T>(string title) where T : EditorWindow => (T)Activator.CreateInstance(typeof(T), true);
        public void Repaint() { }
    }
}

namespace UnityEditor.Build
{
    public class BuildFailedException : Exception { public BuildFailedException(string message) : base(message) { } }
    public interface IOrderedCallback { int callbackOrder { get; } }
    public interface IPreprocessBuildWithReport : IOrderedCallback { void OnPreprocessBuild(Reporting.BuildReport report); }
    public interface IProcessSceneWithReport : IOrderedCallback { void OnProcessScene(UnityEngine.SceneManagement.Scene scene, Reporting.BuildReport report); }
}

namespace UnityEditor.Build.Reporting
{
    public struct BuildSummary { public BuildTarget platform { get; } }
    public sealed class BuildReport : Object { public BuildSummary summary { get; } }
}
