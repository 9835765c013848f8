using UnityEngine.EventSystems;
#if TABLET_INPUT_SYSTEM
using UnityEngine.InputSystem.UI;
#endif

namespace TabletBridge
{
    /// <summary>Reads Cancel from the input module's own binding, for when the module will send no event.</summary>
    static class CancelButton
    {
        public static bool WasPressed(EventSystem events) => events.sendNavigationEvents && events.currentInputModule switch
        {
            StandaloneInputModule module => module.input.GetButtonDown(module.cancelButton),
#if TABLET_INPUT_SYSTEM
            InputSystemUIInputModule module => module.cancel != null && module.cancel.action?.triggered == true,
#endif
            _ => false,
        };
    }
}
