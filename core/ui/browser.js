// What a page needs of the browser: links that do not reload it, a talk's keys, and its size.
const KEYS = { ArrowRight: "on", PageDown: "on", ArrowLeft: "back", PageUp: "back", Escape: "leave" };
const PIXELS_PER_STEP = 20;

// Streamlit reads the whole URL again on Back, so a link is followed in the same way.
function go(address) {
  history.pushState({}, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
  document.querySelector("[data-testid=stMain]")?.scrollTo(0, 0);
}

function listen(page) {
  document.addEventListener("click", (event) => {
    const link = event.target.closest?.("a.np-go");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(link.href);
  });
  document.addEventListener("pointerover", (event) => {
    const plot = event.target.closest?.(".js-plotly-plot");
    if (!plot?.on) return;
    plot.removeListener("plotly_click", followMark);
    plot.on("plotly_click", followMark);
  });
  const step = (event) => {
    const isTyping = event.target.matches?.("textarea, input:not([type=checkbox])");
    const isClicker = event.key.startsWith("Page") && event.target.ariaExpanded !== "true";
    if (!page.data.steps || !KEYS[event.key] || (isTyping && !isClicker)) return;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    const address = page.data.steps[KEYS[event.key]];
    if (address) go(address);
  };
  document.addEventListener("keydown", step, true);
  let timer;
  page.resized = new ResizeObserver(() => {
    clearTimeout(timer);
    timer = setTimeout(() => reportSize(page), 120);
  });
}

function followMark({ points: [point] }) {
  const address = point.data.meta?.links?.[point.pointNumber];
  if (address) go(address);
}

function reportSize(page) {
  const content = document.querySelector(".st-key-slide");
  if (!content) return;
  const size = [content.clientWidth, innerHeight].map((n) => n - (n % PIXELS_PER_STEP));
  if (String(size) !== String(page.data.size)) page.report("size", size);
}

// Unless the viewer has moved on since, the address becomes the whole view, with no new entry.
function completeAddress({ page, given, address }) {
  const last = location.pathname.split("/").pop();
  const sorted = (pairs) => JSON.stringify([...pairs].filter(([, value]) => value).sort());
  const isHere = page.isDefault ? !page.others.includes(last) : last === page.name;
  if (!isHere || sorted(new URLSearchParams(location.search)) !== sorted(given)) return;
  // Behind a prefix, relative links need the default page's path to end in a slash.
  const needsSlash = page.isDefault && last && last !== page.name;
  history.replaceState({}, "", needsSlash ? `${last}/${address}` : address);
}

function foldSidebar(isFolded) {
  const sidebar = document.querySelector("[data-testid=stSidebar]");
  if ((sidebar?.dataset.collapsed === "true") === isFolded) return;
  const button = isFolded ? "stSidebarCollapseButton] button" : "stExpandSidebarButton]";
  document.querySelector(`[data-testid=${button}`)?.click();
}

export default function ({ data, setStateValue }) {
  const page = (window.negprobePage ??= {});
  if (!page.data) listen(page);
  if (Boolean(data.steps) !== Boolean(page.data?.steps)) {
    document.activeElement?.blur();
    setTimeout(() => foldSidebar(Boolean(data.steps)));
  }
  Object.assign(page, { data, report: setStateValue });
  completeAddress(data);
  page.resized.disconnect();
  page.resized.observe(document.querySelector("[data-testid=stMain]"));
}
