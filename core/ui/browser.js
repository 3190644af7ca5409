// What a page needs of the browser: links that do not reload it, a talk's keys, and its size.
const STEPS = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };
const PIXELS_PER_STEP = 20;
const CONTROLS_LINGER_MS = 2500;
const LONGEST_WAIT_MS = 1500;
const CHOICES = "[role=option], [role=radio][aria-checked=false]";
const OWN_TALK = "negprobe-talk";

// Streamlit reads the whole URL again on Back, so a link is followed in the same way.
function go(address, method = "pushState") {
  history[method]({}, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
  document.querySelector("[data-testid=stMain]")?.scrollTo(0, 0);
}

// The server writes a control's new value into the address. To leave before that would lose it.
async function controlsWritten(page) {
  const deadline = performance.now() + LONGEST_WAIT_MS;
  while (page.changedAt === location.href && performance.now() < deadline) {
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
  page.changedAt = undefined;
}

// A link on the screen does not have a filter that was set since it was drawn.
function withNewFilters(page, address) {
  const link = new URL(address, location);
  const [drawn, now] = [new URL(page.data.address, location), new URL(location)];
  if (now.pathname !== drawn.pathname || page.isLeaving) return link;
  for (const key of page.data.filters) {
    const values = now.searchParams.getAll(key);
    if (String(values) === String(drawn.searchParams.getAll(key))) continue;
    link.searchParams.delete(key);
    for (const value of values) link.searchParams.append(key, value);
  }
  return link;
}

function slideOf(address) {
  const url = new URL(address, location);
  const number = url.searchParams.get("slide");
  url.searchParams.delete("slide");
  url.searchParams.sort();
  return { number, key: url.href };
}

// In a talk, a slide or the probe is as it was left, with what was typed or chosen on it.
function asItWasLeft(page, address) {
  const [{ number, key }, opened] = [slideOf(address), page.data.talk?.opened];
  const isHere = opened && !page.isLeaving && slideOf(opened).key === key;
  if (opened && !page.isLeaving) page.left.set(slideOf(opened).key, location.href);
  if (isHere || !page.left.has(key)) return address;
  const left = new URL(page.left.get(key));
  left.searchParams.set("slide", number);
  return left;
}

// `where` gives the address, once the controls have had their say.
async function leave(page, where) {
  await controlsWritten(page);
  const address = where();
  if (!address) return;
  const link = asItWasLeft(page, address);
  page.isLeaving ||= new URL(link, location).href !== location.href;
  go(link);
}

function followLink(page, event) {
  const link = event.target.closest?.("a.np-go");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  page.follow(link.href);
  // Only a phone has this button, and there the menu covers the page.
  if (link.closest("nav")) document.querySelector("[data-testid=stSidebarCollapseButton] button")?.click();
}

function pressKey(page, event) {
  const { talk } = page.data;
  const { key, target } = event;
  if (!talk || event.altKey || event.ctrlKey || event.metaKey) return;
  if (!(key in STEPS || key === "Escape") || target.ariaExpanded === "true") return;
  // In a text box the arrows move the caret. A closed menu keeps the focus, but needs no keys.
  const isTyping = target.matches?.("input[type=text]:not([role=combobox])") && target.value;
  // A box whose whole text is selected, as the probe's is at first, is not being edited.
  const isSelected = target.selectionStart === 0 && target.selectionEnd === target.value.length;
  if (isTyping && !isSelected && key.startsWith("Arrow")) return;
  event.preventDefault();
  event.stopPropagation();
  target.blur?.();
  leave(page, () => (key === "Escape" ? outOfTheTalk() : step(page, STEPS[key])));
}

// The place is counted here, so that quick presses need not wait for the server.
function step(page, direction) {
  const number = page.isAside && direction < 0 ? page.number : page.number + direction;
  const address = page.data.talk.slides[number - 1];
  if (address) Object.assign(page, { number, isAside: false });
  return address;
}

function outOfTheTalk() {
  const address = new URL(location);
  for (const key of ["presenter", "talk", "slide"]) address.searchParams.delete(key);
  return address;
}

// The browser keeps the visitor's talk. The server edits a copy, and is told if that is stale.
function syncOwnTalk(page) {
  const { text, received, edit } = page.data.own;
  let kept = localStorage.getItem(OWN_TALK) ?? "";
  // An edit of a stale copy would lose slides.
  if (edit && edit !== page.lastEdit && [received, page.written].includes(kept)) {
    kept = page.written = text;
    localStorage.setItem(OWN_TALK, text);
  }
  page.lastEdit = edit;
  if (kept !== text) page.report("own", { text: kept, at: Date.now() });
}

// Streamlit remembers the theme for the path that was loaded. Every page gets the same one.
function shareTheme({ pages }, entryPath) {
  const prefix = `stActiveTheme-${entryPath}-`;
  const folder = new URL(".", location).pathname;
  const paths = [folder, folder.replace(/\/$/, ""), ...pages.map((name) => folder + name)];
  for (const key of Object.keys(localStorage).filter((key) => /^v\d+$/.test(key.replace(prefix, "")))) {
    for (const path of paths) {
      localStorage.setItem(`stActiveTheme-${path}-${key.slice(prefix.length)}`, localStorage.getItem(key));
    }
  }
}

function reportSize(page) {
  const size = [innerWidth, innerHeight].map((pixels) => pixels - (pixels % PIXELS_PER_STEP));
  if (String(size) !== String(page.data.size)) page.report("size", size);
}

function listen(page) {
  const entryPath = new URL(performance.getEntriesByType("navigation")[0].name).pathname;
  let resting, resizing;
  const noteChange = () => (page.changedAt = location.href);
  document.addEventListener("input", noteChange, true);
  document.addEventListener("pointerup", ({ target }) => target.closest?.(CHOICES) && noteChange(), true);
  document.addEventListener("click", (event) => followLink(page, event));
  addEventListener("storage", ({ key }) => key === OWN_TALK && syncOwnTalk(page));
  document.addEventListener("click", () => setTimeout(() => shareTheme(page.data, entryPath), 100), true);
  addEventListener("pagehide", () => shareTheme(page.data, entryPath));
  document.addEventListener("keydown", (event) => pressKey(page, event), true);
  document.addEventListener("pointermove", () => {
    document.body.classList.add("np-pointing");
    clearTimeout(resting);
    resting = setTimeout(() => document.body.classList.remove("np-pointing"), CONTROLS_LINGER_MS);
  });
  addEventListener("resize", () => {
    clearTimeout(resizing);
    resizing = setTimeout(() => reportSize(page), 120);
  });
}

// False if the reader has moved on since the server was asked for this view.
function isCurrent({ page, pages, given }) {
  const last = location.pathname.split("/").pop();
  const sorted = (pairs) => JSON.stringify([...pairs].filter(([, value]) => value).sort());
  const isHere = last === page || (page === "overview" && !pages.includes(last));
  return isHere && sorted(new URLSearchParams(location.search)) === sorted(given);
}

// The address becomes the whole view, with no new entry in the history.
function completeAddress({ page, address }) {
  const last = location.pathname.split("/").pop();
  // Behind a prefix, relative links need the first page's path to end in a slash.
  history.replaceState({}, "", last && last !== page ? `${last}/${address}` : address);
}

export default function ({ data, setStateValue }) {
  const page = (window.negprobePage ??= {});
  if (!page.data) listen(page);
  if (!page.data || !data.talk) page.left = new Map();
  Object.assign(page, { data, go, report: setStateValue });
  page.follow = (address) => leave(page, () => withNewFilters(page, address));
  if (isCurrent(data)) {
    if (data.start) return go(data.start, "replaceState");
    completeAddress(data);
    const { number, isAside } = data.talk ?? {};
    Object.assign(page, { number, isAside, isLeaving: false, changedAt: undefined });
    reportSize(page);
  }
  syncOwnTalk(page);
}
