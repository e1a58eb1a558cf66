// The entry point of every component. Streamlit calls it whenever a component's props change.
// A component is the default export of its module, and lives as long as its element is in the document:
// `new Component(parent, key, send, props)`, then `update(props)` for each change, then `dispose()`.
import "../components/glossary.js";
import "./page.js";
import { disposeDetachedComponents, mountedComponents, updateComponent } from "./registry.js";

/**
 * Apply a `height` prop through the classes in styles/layout.css.
 * @param {HTMLElement} host
 * @param {string | undefined} height "stretch" or a CSS length.
 */
function applyHeight(host, height) {
  if (!height) return;
  host.classList.add("wgk-sized");
  host.classList.toggle("wgk-stretch", height === "stretch");
  host.style.setProperty("--wgk-height", height === "stretch" ? null : height);
}

/** The time of the latest call that was applied to each element. @type {WeakMap<HTMLElement, number>} */
const appliedCallTimes = new WeakMap();

/**
 * @param {{parentElement: HTMLElement, data: any, setTriggerValue: (name: string, value: object) => void}} context
 * @param {number} callTime When Streamlit passed these props.
 */
export default async function mount(
  { parentElement, data: props, setTriggerValue },
  callTime = performance.now(),
) {
  const Component = (await import(`../${props.module}.js`)).default;
  // Streamlit runs this clean-up before it removes the element.
  const cleanUp = () => setTimeout(disposeDetachedComponents);
  // While modules load, concurrent imports can resolve out of order.
  if (callTime < (appliedCallTimes.get(parentElement) ?? 0)) return cleanUp;
  appliedCallTimes.set(parentElement, callTime);
  parentElement.dataset.drawn = ""; // Read by styles/loading.css.
  const { key } = props;
  let component = mountedComponents.get(parentElement);
  if (!component || component.key !== key) {
    component?.instance.dispose();
    const host = document.createElement("div");
    parentElement.replaceChildren(host);
    const send = (/** @type {object} */ event) =>
      mountedComponents.get(parentElement)?.setTriggerValue("event", event);
    component = { key, host, instance: new Component(host, key, send, props), props, setTriggerValue };
    mountedComponents.set(parentElement, component);
  }
  applyHeight(component.host, props.height);
  updateComponent(Object.assign(component, { props, setTriggerValue }));
  return cleanUp;
}
