// Saves a figure as SVG or PNG, in the browser, on white whatever the theme.
const INK = "#1a1a1a";
// Without this, converters to PDF drop the space between a whisker and its label.
const SVG_TAG = encodeURIComponent("<svg");
const KEEP_SPACES = encodeURIComponent(' xml:space="preserve"');

function loadPlotly() {
  window.negprobePlotly ??= new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = "/plotly.min.js";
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
      const { data: traces, layout } = JSON.parse(data.figure);
      for (const trace of traces) if (trace.error_x) trace.error_x.color = INK;
      const font = { ...layout.font, color: INK, family: "Helvetica, Arial, sans-serif" };
      const onWhite = { ...layout, template: {}, font, paper_bgcolor: "#fff", plot_bgcolor: "#fff" };
      const format = button.dataset.format;
      const image = await plotly.toImage(
        { data: traces, layout: onWhite },
        { format, width: data.width, height: layout.height, scale: format === "png" ? 3 : 1 },
      );
      const link = document.createElement("a");
      link.href = image.replace(SVG_TAG, SVG_TAG + KEEP_SPACES);
      link.download = `${data.name}.${format}`;
      link.click();
    };
  }
}
