// The sentence's box has the focus, with its text selected: typing replaces it, and in a talk the
// arrow keys still change the slide. While someone types, a slide shows its boxes.
const SENTENCE = ".st-key-asking [class*=st-key-sentence-]";
const BOXES = `${SENTENCE} input, .st-key-asking [class*=st-key-twin-] input`;
const TYPING = "np-typing";

function markTyping() {
  const box = document.activeElement;
  const isInABox = box.matches(BOXES);
  const isSelected = isInABox && box.value && box.selectionEnd - box.selectionStart === box.value.length;
  document.body.classList.toggle(TYPING, isInABox && !isSelected);
}

// Streamlit drops the selection whenever it changes the text, so it is made again before each key.
function selectUnlessTyping({ key, target, isComposing, repeat }) {
  if (isComposing || repeat || !target.matches?.(BOXES)) return;
  if (key === "Enter" || !document.body.classList.contains(TYPING)) target.select();
}

function focus() {
  const place = document.querySelector(SENTENCE);
  const box = place?.querySelector("input");
  if (place && !box) return setTimeout(focus, 50); // Streamlit is still loading its text boxes
  if (!box || document.activeElement.closest("input, [data-testid=stPopoverBody]")) return;
  box.focus({ preventScroll: true });
  box.select();
}

export default function () {
  if (!window.negprobeWatchesTyping) {
    window.negprobeWatchesTyping = true;
    addEventListener("keydown", selectUnlessTyping, true);
    for (const type of ["input", "keyup", "click", "focusout"]) addEventListener(type, markTyping);
  }
  // On a phone, the keyboard would cover the answers.
  if (!matchMedia("(pointer: coarse)").matches) focus();
}
