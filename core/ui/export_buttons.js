// Saves a figure as SVG or PNG, in the browser, on white whatever the theme.
const INK = "#1a1a1a";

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
      await plotly.downloadImage(
        { data: traces, layout: onWhite },
        { format, filename: data.name, width: data.width, height: layout.height, scale: format === "png" ? 3 : 1 },
      );
    };
  }
}
