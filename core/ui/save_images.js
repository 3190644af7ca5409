// Saves a figure as SVG or PNG in the browser, so that the server needs no Chrome for them.
export default function ({ parentElement, data }) {
  for (const button of parentElement.querySelectorAll("button")) {
    button.onclick = async () => {
      const plotly = await loadPlotly();
      const { width, height } = data.figure.layout;
      const { format } = button.dataset;
      const scale = format === "png" ? 3 : 1;
      const link = document.createElement("a");
      link.href = await plotly.toImage(data.figure, { format, width, height, scale });
      link.download = `${data.name}.${format}`;
      link.click();
    };
  }
}
