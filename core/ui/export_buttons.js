// Saves a figure as SVG or PNG, in the browser.
// Without this, converters to PDF drop the space between a whisker and its label.
const SVG_TAG = encodeURIComponent("<svg");
const KEEP_SPACES = encodeURIComponent(' xml:space="preserve"');

function loadPlotly() {
  window.negprobePlotly ??= new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = "plotly.min.js";
    script.onload = () => resolve(window.Plotly);
    script.onerror = () => {
      window.negprobePlotly = undefined;
      reject(new Error("The server did not send plotly.min.js."));
    };
    document.head.append(script);
  });
  return window.negprobePlotly;
}

export default function ({ parentElement, data }) {
  for (const button of parentElement.querySelectorAll("button")) {
    button.onclick = async () => {
      const plotly = await loadPlotly();
      const figure = JSON.parse(data.figure);
      const { width, height } = figure.layout;
      const format = button.dataset.format;
      const image = await plotly.toImage(figure, { format, width, height, scale: format === "png" ? 3 : 1 });
      const link = document.createElement("a");
      link.href = image.replace(SVG_TAG, SVG_TAG + KEEP_SPACES);
      link.download = `${data.name}.${format}`;
      link.click();
    };
  }
}
