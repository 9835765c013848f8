using System.Collections.Generic;
using UnityEngine;
using UnityEngine.UI;

namespace TabletBridge
{
    /// <summary>A story's open choices, as buttons at the foot of their thread.</summary>
    [AddComponentMenu("")]
    public sealed class ChoiceList : MonoBehaviour
    {
        public TabletController tablet;
        public Button buttonTemplate;

        readonly Controls controls = new Controls();
        ViewPool<Button> pool;

        /// <summary>The id of the bubble whose choices are shown, or null.</summary>
        internal string Offer { get; private set; }

        internal Button First => Offer == null ? null : pool.Find("0");

        internal void Draw(Bubble offer, List<Option> options)
        {
            Offer = offer?.Id;
            controls.Clear();
            this.Show(offer != null);
            if (offer == null) return;
            if (transform.GetSiblingIndex() < transform.parent.childCount - 1) transform.SetAsLastSibling();
            pool ??= new ViewPool<Button>(buttonTemplate, transform);
            pool.Show(options, index => index.ToString(), (button, option) =>
            {
                Controls.Offer(button, true, option.Text);
                controls.OnClick(button, () => tablet.Choose(offer.Id, options.IndexOf(option)));
            });
        }

        void OnDisable() => controls.Clear();

        void OnDestroy() => (pool, Offer) = (null, null);
    }
}
