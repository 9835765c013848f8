using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using UnityEngine;
using UnityEngine.Events;
using UnityEngine.EventSystems;
using UnityEngine.SceneManagement;
using Object = UnityEngine.Object;

namespace StandIn
{
    /// <summary>The player loop, and what a test needs to play Unity's part. Nothing here is Unity API.</summary>
    public static class Engine
    {
        const BindingFlags Own = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.DeclaredOnly;
        static readonly Dictionary<(Type, string), MethodInfo> Messages = new Dictionary<(Type, string), MethodInfo>();

        internal static readonly List<GameObject> Objects = new List<GameObject>();
        internal static readonly List<Object> Doomed = new List<Object>();
        internal static readonly List<Coroutine> Coroutines = new List<Coroutine>();

        public static readonly List<string> Errors = new List<string>(), Warnings = new List<string>(), Drawn = new List<string>();
        public static readonly Dictionary<string, Object> Assets = new Dictionary<string, Object>();
        static List<GameObject> authored;
        public static string Folder, Composition = "";
        public static bool Playing;

        /// <summary>Whether input fields behave as in TextMeshPro 3.0.6, or else as in Unity 6.</summary>
        public static bool TextMeshPro3 = true;

        /// <summary>What the gamepad does in the next frame.</summary>
        public static MoveDirection Stick = MoveDirection.None;
        public static bool CancelPressed;

        internal static IEnumerable<Component> Components => Objects.SelectMany(each => each.components);

        public static void Play()
        {
            authored ??= Objects.ToList();
            Playing = true;
            InOrder(Components.OfType<Behaviour>()).ForEach(Settle);
            SceneManager.Loaded();
        }

        public static void Frame()
        {
            if (!Playing) return;
            Time.frameCount++;
            Time.unscaledTime += Time.unscaledDeltaTime;
            var live = InOrder(Components.OfType<Behaviour>().Where(each => each.live));
            foreach (var each in live.Where(each => each.live && !each.started))
            {
                each.started = true;
                Send(each, "Start");
            }
            var waiting = Coroutines.ToList();
            EventSystem.current?.Process();
            foreach (var each in live.Where(each => each.live)) Send(each, "Update");
            foreach (var coroutine in waiting.Where(coroutine => !coroutine.Step())) Coroutines.Remove(coroutine);
            Components.OfType<TMPro.TMP_InputField>().Where(field => field.live).ToList().ForEach(field => field.LateUpdate());
            foreach (var each in live.Where(each => each.live)) Send(each, "LateUpdate");
            (Stick, CancelPressed) = (MoveDirection.None, false);
            for (int i = 0; i < Doomed.Count; i++) DestroyNow(Doomed[i]);
            Doomed.Clear();
        }

        public static void LoadScene(Action build)
        {
            Objects.Where(each => each.transform.parent is null && !each.persistent).ToList().ForEach(DestroyNow);
            Playing = false;
            build();
            Play();
        }

        public static void Quit() => Objects.ToList().ForEach(DestroyNow);

        /// <summary>Lets time pass without a frame.</summary>
        public static void Wait(float seconds) => Time.unscaledTime += seconds;

        /// <summary>Leaves Play mode with scene reload turned off: what was made in play goes, and the scene's own scripts keep their fields.</summary>
        public static void StopWithoutSceneReload()
        {
            Objects.Except(authored).ToList().ForEach(DestroyNow);
            Playing = false;
            foreach (var each in InOrder(Components.OfType<Behaviour>().Where(each => each.awake)))
            {
                if (each.live) Send(each, "OnDisable");
                Send(each, "OnDestroy");
                each.awake = each.live = each.started = false;
            }
            (Time.frameCount, Time.unscaledTime) = (0, 0);
        }

        /// <summary>A recompile in Play mode: every script is disabled, loses the fields that Unity cannot serialize, and is enabled.</summary>
        public static void ReloadScripts()
        {
            var live = InOrder(Components.OfType<Behaviour>().Where(each => each.live));
            live.ForEach(each => each.enabled = false);
            Coroutines.Clear();
            foreach (var each in Components.OfType<MonoBehaviour>().Where(each => each.GetType().Assembly != typeof(Engine).Assembly))
            {
                object fresh = Activator.CreateInstance(each.GetType(), true);
                foreach (var field in each.GetType().GetFields(Own))
                {
                    var type = field.FieldType;
                    bool kept = !field.IsInitOnly && (type.IsValueType || type == typeof(string) || type.IsArray || type.IsSubclassOf(typeof(Object)) || type.IsSubclassOf(typeof(UnityEventBase)));
                    if (!kept) field.SetValue(each, field.GetValue(fresh));
                    else if (type == typeof(string)) field.SetValue(each, field.GetValue(each) ?? "");
                }
            }
            live.ForEach(each => each.enabled = true);
        }

        public static void Send(object target, string message, params object[] args)
        {
            if (!Messages.TryGetValue((target.GetType(), message), out var method))
                Messages[(target.GetType(), message)] = method = Lineage(target.GetType()).Select(type => type.GetMethod(message, Own)).FirstOrDefault(found => found != null);
            try { method?.Invoke(target, args); }
            catch (TargetInvocationException error) { Debug.LogException(error.InnerException, null); }
        }

        internal static void Settle(GameObject root) => root.Family().SelectMany(each => each.components).OfType<Behaviour>().ToList().ForEach(Settle);

        internal static Object Clone(Component original, Transform parent)
        {
            var copies = new Dictionary<object, object>();
            bool playing = Playing;
            Playing = false;
            var family = original.gameObject.Family().ToList();
            foreach (var source in family)
            {
                var copy = new GameObject(source.name, source.components.Select(each => each.GetType()).Where(type => type != typeof(Transform)).ToArray());
                copy.activeSelf = source.activeSelf;
                for (int i = 0; i < source.components.Count; i++) copies[source.components[i]] = copy.components[i];
                copy.transform.SetParent(source == family[0] ? parent : (Transform)copies[source.transform.parent]);
            }
            // As in Unity, a script's private fields and its listeners are not copied, and references within the family are redirected.
            foreach (var source in family.SelectMany(each => each.components).OfType<Behaviour>())
                foreach (var field in Lineage(source.GetType()).TakeWhile(type => type != typeof(Behaviour)).SelectMany(type => type.GetFields(Own)))
                    if ((field.IsPublic || field.DeclaringType.Assembly == typeof(Engine).Assembly) && field.GetValue(source) is object value && !(value is UnityEventBase) && !field.IsInitOnly)
                        field.SetValue(copies[source], copies.TryGetValue(value, out object inner) ? inner : value);
            Playing = playing;
            Settle(((Component)copies[original]).gameObject);
            return (Object)copies[original];
        }

        static IEnumerable<Type> Lineage(Type type) => type == null ? Enumerable.Empty<Type>() : Lineage(type.BaseType).Prepend(type);

        static List<Behaviour> InOrder(IEnumerable<Behaviour> all) =>
            all.Where(each => each.GetType().Assembly != typeof(Engine).Assembly || !each.live).OrderBy(each => each.GetType().GetCustomAttribute<DefaultExecutionOrder>()?.order ?? 0).ToList();

        static void Settle(Behaviour each)
        {
            if (!Playing || each.destroyed) return;
            if (!each.awake && each.gameObject.activeInHierarchy)
            {
                each.awake = true;
                Send(each, "Awake");
            }
            bool live = each.wanted && each.gameObject.activeInHierarchy;
            if (live == each.live) return;
            each.live = live;
            Send(each, live ? "OnEnable" : "OnDisable");
        }

        static void DestroyNow(Object target)
        {
            if (target.destroyed) return;
            if (target is GameObject root)
            {
                root.SetActive(false);
                root.transform.children.ToList().ForEach(child => DestroyNow(child.gameObject));
                root.transform.SetParent(null);
                root.components.AsEnumerable().Reverse().ToList().ForEach(DestroyNow);
                Objects.Remove(root);
            }
            if (target is Behaviour behaviour && behaviour.awake)
            {
                behaviour.enabled = false;
                Send(behaviour, "OnDestroy");
            }
            (target as Component)?.owner.components.Remove((Component)target);
            target.destroyed = true;
        }
    }
}
