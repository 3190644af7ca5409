// The sentence's box has the focus, with its text selected: typing replaces it, and in a talk the
// arrow keys still change the slide. While someone types, a slide shows its boxes.
const BOXES = ".st-key-asking :is([class*=st-key-sentence-], [class*=st-key-twin-]) input";
const SETTLING_MS = 1500;

function markTyping({ target }) {
  const isInABox = target === document.activeElement && target.matches(BOXES);
  const isSelected = isInABox && target.selectionEnd - target.selectionStart === target.value.length;
  document.body.classList.toggle("np-typing", isInABox && !(isSelected && target.value));
}

function selectOnEnter({ key, target, isComposing }) {
  if (key === "Enter" && !isComposing && target.matches?.(BOXES)) target.select();
}

// Streamlit may draw the box, or change its text, after this script has started.
function holdFocus(state) {
  const [box, active] = [document.querySelector(BOXES), document.activeElement];
  const isElsewhere = active !== box && active.closest("input, [data-testid=stPopoverBody]");
  if (box && !isElsewhere && !document.body.classList.contains("np-typing")) {
    box.focus({ preventScroll: true });
    box.select();
  }
  setTimeout(() => performance.now() < state.until && holdFocus(state), 50);
}

function listen() {
  const state = {};
  document.addEventListener("keydown", selectOnEnter, true);
  for (const type of ["keydown", "pointerdown"]) addEventListener(type, () => (state.until = 0), true);
  for (const type of ["input", "keyup", "pointerup", "focusout"]) document.addEventListener(type, markTyping);
  return state;
}

export default function () {
  const state = (window.negprobeFocus ??= listen());
  // On a phone, the keyboard would cover the answers.
  if (matchMedia("(pointer: coarse)").matches) return;
  state.until = performance.now() + SETTLING_MS;
  holdFocus(state);
}
