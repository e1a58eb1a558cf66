// The mounted components, and the previews that override their props while a slider is dragged.

/**
 * @typedef {object} MountedComponent
 * @property {string} key
 * @property {HTMLElement} host The parent of the component's root element.
 * @property {{update: (props: any) => void, dispose: () => void}} instance
 * @property {any} props The latest props from Python.
 * @property {(name: string, value: object) => void} setTriggerValue Streamlit's latest event callback.
 */

/** @typedef {{isPreview?: boolean}} PreviewInfo Added to the props while a preview overrides them. */

/** By the element that Streamlit provides. @type {Map<HTMLElement, MountedComponent>} */
export const mountedComponents = new Map();

/**
 * By component key. A preview lasts until a rerun acknowledges `eventId`, so that earlier reruns do
 * not briefly restore the old props.
 * @type {Map<string, {props: object, eventId: string}>}
 */
const previews = new Map();

/** Pass the component its props, merged with any preview. @param {MountedComponent} component */
export function updateComponent({ key, instance, props }) {
  if (props.acknowledged_event_ids.includes(previews.get(key)?.eventId)) previews.delete(key);
  const preview = previews.get(key);
  instance.update(preview ? { ...props, ...preview.props, isPreview: true } : props);
}

/**
 * @param {Record<string, object>} propsByKey Partial props, by component key.
 * @param {string} eventId The id of the event that will commit the previewed change.
 */
export function applyPreviews(propsByKey, eventId) {
  for (const component of mountedComponents.values()) {
    if (!(component.key in propsByKey)) continue;
    previews.set(component.key, { props: propsByKey[component.key], eventId });
    updateComponent(component);
  }
}

export function clearPreviews() {
  for (const component of mountedComponents.values())
    if (previews.delete(component.key)) updateComponent(component);
}

/** Dispose of the components whose elements have been removed from the document. */
export function disposeDetachedComponents() {
  for (const [parent, { key, instance }] of mountedComponents) {
    if (parent.isConnected) continue;
    instance.dispose();
    previews.delete(key);
    mountedComponents.delete(parent);
  }
}
