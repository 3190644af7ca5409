// Streamlit keeps its own copy of Plotly private, so the server has a route for ours.
function loadPlotly() {
  return (window.negprobePlotly ??= new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = "plotly.min.js";
    script.onload = () => resolve(window.Plotly);
    script.onerror = () => {
      window.negprobePlotly = undefined;
      reject(new Error("The server did not send plotly.min.js."));
    };
    document.head.append(script);
  }));
}

