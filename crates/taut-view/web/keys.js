// Keyboard shortcuts, and which keys a focused control keeps for itself.

/** The control that the pointer last pressed, until it loses the focus. @type {EventTarget | null} */
let pressed = null;
addEventListener(
  "pointerdown",
  ({ target }) => (pressed = target instanceof HTMLLabelElement ? target.control : target),
);
addEventListener("focusout", ({ target }) => (pressed = target === pressed ? null : pressed));

// A button that was clicked gives the keyboard back, so that Space goes on meaning play.
addEventListener("click", ({ target, detail }) => {
  const control = target instanceof Element && target.closest("button, summary, #overlays label");
  if (control && detail > 0)
    setTimeout(() => document.activeElement instanceof HTMLElement && document.activeElement.blur());
});

/** Only a text field has a use for letters. A menu would take them as the start of an entry. @type {(control: HTMLElement, key: string) => boolean} */
function keeps(control, key) {
  const movesCaret = /^(Arrow|Home|End)/.test(key);
  if (control.matches("[type=search]")) return true;
  if (control.matches("[type=number]")) return movesCaret;
  if (control.matches("select")) return control !== pressed && (movesCaret || key === " ");
  return key === " " && control.matches("[type=checkbox], button, summary");
}

/** Calls an action when its key is pressed, unless the key is meant for a control. @param {Record<string, () => void>} actions */
export function onKeys(actions) {
  addEventListener("keydown", (event) => {
    const action = actions[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    const control = event.target instanceof HTMLElement ? event.target : document.body;
    if (!action || keeps(control, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    // Leaving a field commits the number that was typed, which the action may depend on.
    if (control.matches("[type=number]")) control.blur();
    action();
  });
}
