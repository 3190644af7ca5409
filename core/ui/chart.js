// Draws a figure at the size of its place, and follows a click on a mark to its sentences.
const CONFIG = { displayModeBar: false, showTips: false };

async function redraw(place) {
  const plotly = await loadPlotly();
  const { figure, fills } = place.chart;
  const { clientWidth: width, clientHeight } = place;
  const height = fills ? Math.min(clientHeight, 1.15 * figure.layout.height) : figure.layout.height;
  const wanted = JSON.stringify([place.chart, width, height]);
  if (!width || wanted === place.drawn) return;
  const isNew = !place.drawn;
  place.drawn = wanted;
  // Plotly writes into what it is given.
  const { data, layout } = structuredClone(figure);
  const plot = await plotly.react(place.firstChild, data, { ...layout, width, height }, CONFIG);
  if (isNew) {
    plot.on("plotly_click", ({ points: [point] }) => point.customdata && window.negprobePage.follow(point.customdata));
    plot.on("plotly_hover", ({ points: [point] }) => plot.classList.toggle("np-linked", !!point.customdata));
  }
}

export default function ({ parentElement, data }) {
  let place = parentElement.querySelector(".np-chart");
  if (!place) {
    place = parentElement.appendChild(document.createElement("div"));
    place.className = "np-chart";
    place.role = "img";
    place.append(document.createElement("div"));
    new ResizeObserver(() => redraw(place)).observe(place);
  }
  place.chart = data;
  place.ariaLabel = data.alt;
  place.style.height = data.fills ? "100%" : `${data.figure.layout.height}px`;
  redraw(place);
}
