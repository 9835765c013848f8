using System;
using System.IO;
using TMPro;
using UnityEditor;
using UnityEngine;
using UnityEngine.EventSystems;
using UnityEngine.UI;
using static TabletBridge.Editing.Widgets;

namespace TabletBridge.Editing
{
    /// <summary>Builds a working tablet from ordinary objects, so the package needs no prefab tied to one Unity version.</summary>
    static class TabletMenu
    {
        const int UILayer = 5;
        static readonly Color Glass = new Color(0.07f, 0.08f, 0.1f);

        const string StarterConfig = @"# The scripted model needs no key: it plays from rules, and knows OpenDoor, GiveItem and SetLight.
# Change this to ""deepseek"" or ""doubao"" for a real model. This file ships with the game, so never put a key in it.
provider = ""scripted""
system_prompt = ""You are the assistant on the player's tablet. Answer briefly, in their language.""
";

        [MenuItem("GameObject/Tablet Bridge/Connection", false, 11)]
        internal static void CreateConnection()
        {
            if (SceneCommands.FindActive<TabletConnection>().Length == 0)
                Undo.RegisterCreatedObjectUndo(new GameObject("Tablet Connection", typeof(TabletConnection)), "Create Tablet Connection");
            if (File.Exists(SidecarFiles.Config)) return;
            Directory.CreateDirectory(SidecarFiles.Folder);
            File.WriteAllText(SidecarFiles.Config, StarterConfig);
            AssetDatabase.Refresh();
        }

        [MenuItem("GameObject/Tablet Bridge/Tablet", false, 10)]
        internal static void CreateTablet()
        {
            if (Resources.Load<TMP_Settings>("TMP Settings") == null)
            {
                EditorUtility.DisplayDialog("Tablet Bridge", "First choose Window > TextMeshPro > Import TMP Essential Resources.", "OK");
                return;
            }
            CreateConnection();
            if (SceneCommands.FindActive<EventSystem>().Length == 0)
                Undo.RegisterCreatedObjectUndo(new GameObject("EventSystem", typeof(EventSystem), InputModule()), "Create Tablet");

            var canvas = new GameObject("Tablet Canvas", typeof(RectTransform), typeof(Canvas), typeof(CanvasScaler), typeof(GraphicRaycaster)) { layer = UILayer };
            // Or, in Play mode, each component would wake before its fields are set.
            canvas.SetActive(false);
            canvas.GetComponent<Canvas>().renderMode = RenderMode.ScreenSpaceOverlay;
            var scaler = canvas.GetComponent<CanvasScaler>();
            scaler.uiScaleMode = CanvasScaler.ScaleMode.ScaleWithScreenSize;
            scaler.referenceResolution = new Vector2(1280, 720);
            scaler.matchWidthOrHeight = 1;
            var tablet = Build(canvas.transform);
            canvas.SetActive(true);
            Undo.RegisterCreatedObjectUndo(canvas, "Create Tablet");
            Selection.activeGameObject = tablet.gameObject;
        }

        static Type InputModule()
        {
#if ENABLE_INPUT_SYSTEM
            // By name, so that the package does not depend on the Input System.
            if (Type.GetType("UnityEngine.InputSystem.UI.InputSystemUIInputModule, Unity.InputSystem") is Type module) return module;
#endif
            return typeof(StandaloneInputModule);
        }

        static TabletController Build(Transform canvas)
        {
            var root = Column(canvas, "Tablet", 12, 8);
            root.anchorMin = new Vector2(1, 0);
            root.anchorMax = Vector2.one;
            root.pivot = new Vector2(1, 0.5f);
            root.sizeDelta = new Vector2(460, -40);
            root.anchoredPosition = new Vector2(-20, 0);
            Paint(root, Glass);
            var tablet = root.gameObject.AddComponent<TabletController>();
            root.gameObject.AddComponent<TabletNavigation>().tablet = tablet;

            var header = Row(root, "Header");
            var providers = header.gameObject.AddComponent<ProviderPicker>();
            providers.tablet = tablet;
            tablet.contactPicker = Dropdown(header, "Contact");
            tablet.unreadBadge = Label(header, "Unread", 14, Highlight);
            providers.picker = Dropdown(header, "Provider");
            providers.keyButton = Button(header, "Key", 56);
            tablet.historyButton = Button(header, "History");
            providers.keyRow = Row(root, "Key Row");
            providers.keyField = Input(providers.keyRow, "Key Field");
            providers.useKeyButton = Button(providers.keyRow, "Use key", 90);

            tablet.scroll = Scroll(root, "Bubbles");
            tablet.bubbleTemplate = BuildBubble(tablet.scroll.content);
            tablet.choices = BuildChoices(tablet);
            tablet.status = Label(root, "Status", 14, Faint);
            tablet.report = BuildReport(tablet);
            tablet.suggestions = BuildSuggestions(tablet);
            var composer = Row(root, "Composer");
            tablet.input = Input(composer, "Message");
            tablet.stopButton = Button(composer, "Stop", 64);
            tablet.sendButton = Button(composer, "Send", 64);
            tablet.history = BuildHistory(tablet);
            return tablet;
        }

        static BubbleView BuildBubble(Transform list)
        {
            var row = Column(list, "Bubble Template");
            var card = Column(row, "Card", 10, 4);
            var bubble = row.gameObject.AddComponent<BubbleView>();
            bubble.row = row.GetComponent<LayoutGroup>();
            bubble.background = Paint(card, bubble.aiColor);
            var heading = Row(card, "Heading");
            var face = Row(heading, "Avatar");
            face.GetComponent<HorizontalLayoutGroup>().childAlignment = TextAnchor.MiddleCenter;
            Size(face, 26, 26, 0);
            bubble.avatar = face.gameObject.AddComponent<Image>();
            bubble.avatar.preserveAspect = true;
            bubble.initial = Label(face, "Initial", 14, new Color(1, 1, 1));
            bubble.speaker = Label(heading, "Speaker", 13, Faint);
            bubble.time = Label(heading, "Time", 13, Faint);
            bubble.parts = Column(card, "Parts");
            bubble.partTemplate = BuildPart(bubble.parts);
            bubble.footer = Label(card, "Footer", 14, Faint);
            var actions = bubble.actions = Row(card, "Actions");
            bubble.submitButton = Button(actions, "Submit");
            bubble.discardButton = Button(actions, "Discard");
            bubble.retryButton = Button(actions, "Retry", 60, 26);
            bubble.editButton = Button(actions, "Edit", 60, 26);
            bubble.previousButton = Button(actions, "Previous", 28, 26);
            bubble.branchLabel = Label(actions, "Branch", 14, Faint);
            bubble.nextButton = Button(actions, "Next", 28, 26);
            bubble.reportButton = Button(actions, "Report", 64, 26);
            row.gameObject.SetActive(false);
            return bubble;
        }

        static PartView BuildPart(Transform list)
        {
            var box = Column(list, "Part Template");
            var part = box.gameObject.AddComponent<PartView>();
            part.picture = Box(box, "Picture").gameObject.AddComponent<Image>();
            part.picture.preserveAspect = true;
            Size(part.picture, 0, 180, 1);
            part.pictureButton = Highlighted(part.picture.gameObject.AddComponent<Button>());
            part.pictureButton.targetGraphic = part.picture;
            part.cardHeader = Label(box, "Card Header", 14, Highlight);
            part.cardHeader.fontStyle = FontStyles.Bold;
            part.label = Label(box, "Text", 17, part.textColor);
            part.confirmRow = Row(box, "Confirm");
            part.allowButton = Button(part.confirmRow, "Allow");
            part.denyButton = Button(part.confirmRow, "Deny");
            part.fields = Column(box, "Fields");

            var question = Column(part.fields, "Field Template", 0, 2);
            var field = part.fieldTemplate = question.gameObject.AddComponent<FormFieldView>();
            field.label = Label(question, "Label", 15, part.textColor);
            field.input = Input(question, "Answer");
            field.picker = Dropdown(question, "Choice");
            question.gameObject.SetActive(false);
            box.gameObject.SetActive(false);
            return part;
        }

        static ChoiceList BuildChoices(TabletController tablet)
        {
            var column = Column(tablet.scroll.content, "Choices", 0, 4);
            var list = column.gameObject.AddComponent<ChoiceList>();
            list.tablet = tablet;
            list.buttonTemplate = WrappingButton(column, "Choice Template");
            list.buttonTemplate.gameObject.SetActive(false);
            column.gameObject.SetActive(false);
            return list;
        }

        static SuggestionList BuildSuggestions(TabletController tablet)
        {
            var column = Column(tablet, "Suggestions", 0, 4);
            var list = column.gameObject.AddComponent<SuggestionList>();
            list.tablet = tablet;
            list.buttons = new Button[4];
            for (int i = 0; i < list.buttons.Length; i++) list.buttons[i] = Button(column, "Suggestion", 80, 28);
            column.gameObject.SetActive(false);
            return list;
        }

        static ReportPanel BuildReport(TabletController tablet)
        {
            var row = Row(tablet, "Report Row");
            var panel = row.gameObject.AddComponent<ReportPanel>();
            panel.tablet = tablet;
            panel.reason = Input(row, "Reason");
            panel.sendButton = Button(row, "Report", 64);
            panel.cancelButton = Button(row, "Cancel", 64);
            row.gameObject.SetActive(false);
            return panel;
        }

        static HistoryPanel BuildHistory(TabletController tablet)
        {
            var box = Fill(Column(tablet, "History Panel", 12, 8));
            box.gameObject.AddComponent<LayoutElement>().ignoreLayout = true;
            Paint(box, Glass);
            var panel = box.gameObject.AddComponent<HistoryPanel>();
            panel.tablet = tablet;
            var header = Row(box, "Header");
            panel.search = Input(header, "Search");
            panel.closeButton = Button(header, "Close");
            panel.status = Label(box, "Status", 14, Faint);
            panel.scroll = Scroll(box, "Bubbles");
            panel.drag = panel.scroll.gameObject.AddComponent<DragWatch>();
            box.gameObject.SetActive(false);
            return panel;
        }
    }
}
