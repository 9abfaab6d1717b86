const { config, figures } = JSON.parse(document.getElementById("drawing").textContent);
const axis = { gridcolor: "#e6e9ed", linecolor: "#c4cad2", automargin: true };
const template = {
  layout: { font: { family: "system-ui, sans-serif", color: "#1d2733" }, xaxis: axis, yaxis: axis },
};
document.querySelectorAll(".chart").forEach((place, number) => {
  const { data, layout } = figures[number];
  Plotly.newPlot(place, data, { ...layout, template, width: place.clientWidth }, config);
});
