using System.IO;
using System.Linq;
using UnityEditor;
using UnityEditor.Build;
using UnityEditor.Build.Reporting;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace TabletBridge.Editing
{
    /// <summary>Catches, before a build, what works in the editor and goes wrong on a player's machine.</summary>
    sealed class BuildCheck : IPreprocessBuildWithReport, IProcessSceneWithReport
    {
        public int callbackOrder => 0;

        public void OnPreprocessBuild(BuildReport report) => Check(report.summary.platform);

        public void OnProcessScene(Scene scene, BuildReport report)
        {
            // There is no report when a scene is loaded in Play mode.
            if (report != null) CheckScene(scene, report.summary.platform);
        }

        internal static void CheckScene(Scene scene, BuildTarget target)
        {
            if (target != BuildTarget.WebGL && target != BuildTarget.StandaloneLinux64) return;
            if (scene.GetRootGameObjects().SelectMany(root => root.GetComponentsInChildren<TabletController>(true)).Any(tablet => tablet.cjkFont != null))
                Debug.LogWarning($"Tablet Bridge: Unity has no input method on {target}, so players cannot type Chinese, Japanese or Korean into the tablet. Offer them tablet.suggestions, or a keyboard of your own.");
        }

        internal static void Check(BuildTarget target)
        {
            // With Auto, Unity adds the permission only for the network code that it recognises, and for every development build.
            if (target == BuildTarget.Android && !PlayerSettings.Android.forceInternetPermission)
            {
                PlayerSettings.Android.forceInternetPermission = true;
                Debug.LogWarning("Tablet Bridge: Internet Access in the Android player settings is now Require, since a release build might not reach the bridge with Auto.");
            }
            if (!Directory.Exists(SidecarFiles.Folder)) return;
            string keys = Path.Combine(SidecarFiles.Folder, ".env");
            if (File.Exists(keys)) throw new BuildFailedException($"{keys} could ship with the game, and every player could read its keys. Move it out of Assets.");

            string system = target switch
            {
                BuildTarget.StandaloneWindows => "windows",
                BuildTarget.StandaloneWindows64 => "windows",
                BuildTarget.StandaloneOSX => "macos",
                BuildTarget.StandaloneLinux64 => "linux",
                _ => null,
            };
            if (system != null && !File.Exists(SidecarFiles.Built(system)))
                Debug.LogWarning($"Tablet Bridge: {SidecarFiles.Built(system)} is missing, so this build can only use a bridge that is already running. Run `tablet-bridge sidecar` on {system}.");
            foreach (string other in new[] { "windows", "macos", "linux" })
                if (other != system && File.Exists(SidecarFiles.Built(other)))
                    Debug.LogWarning($"Tablet Bridge: the {other} sidecar in {SidecarFiles.Folder} cannot run in this build, and only adds to its size.");
        }
    }
}
