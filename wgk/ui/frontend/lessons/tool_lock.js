// Makes a lesson's tool inert until the student has answered the prediction.

/** @import {ToolLockProps} from "../types.js" */

export default class ToolLock {
  /** @param {HTMLElement} parent */
  constructor(parent) {
    this.toolContainer = parent.closest(".st-key-wgk-tool");
  }

  /** @param {ToolLockProps} props */
  update(props) {
    this.toolContainer?.toggleAttribute("inert", props.is_locked);
  }

  dispose() {
    this.toolContainer?.removeAttribute("inert");
  }
}
