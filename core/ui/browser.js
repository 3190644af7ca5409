// What a page needs of the browser: links that do not reload it, a talk's keys, and its size.
const STEPS = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };
const PIXELS_PER_STEP = 20;
const CONTROLS_LINGER_MS = 2500;

// Streamlit reads the whole URL again on Back, so a link is followed in the same way.
function go(address) {
  history.pushState({}, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
  document.querySelector("[data-testid=stMain]")?.scrollTo(0, 0);
}

// Streamlit keeps its own copy of Plotly private, so the server has a route for ours.
function loadPlotly(page) {
  page.plotlyLoading ??= new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = "plotly.min.js";
    script.onload = () => resolve(window.Plotly);
    script.onerror = () => {
      page.plotlyLoading = undefined;
      reject(new Error("The server did not send plotly.min.js."));
    };
    document.head.append(script);
  });
  return page.plotlyLoading;
}

function followLink(event) {
  const link = event.target.closest?.("a.np-go");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(link.href);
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
  if (key === "Escape") return go(page.isAhead ? leaveFromHere() : talk.leave);
  // The place is counted here, so that quick presses need not wait for the server.
  const place = page.place + STEPS[key];
  if (!talk.slides[place]) return;
  Object.assign(page, { place, isAhead: true });
  go(talk.slides[place]);
}

function leaveFromHere() {
  const address = new URL(location);
  address.searchParams.delete("presenter");
  return address;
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
  document.addEventListener("click", followLink);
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
  Object.assign(page, { data, go, report: setStateValue, plotly: () => loadPlotly(page) });
  if (isCurrent(data)) {
    completeAddress(data);
    Object.assign(page, { place: data.talk?.place, isAhead: false });
    reportSize(page);
  }
  loadPlotly(page);
  dispatchEvent(new Event("negprobe-connected"));
}
