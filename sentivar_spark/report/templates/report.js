const SENTIMENTS = ["negative", "neutral", "positive"];
const DASHES = ["solid", "dot", "dash"];
const colour = name => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const total = counts => counts && counts.reduce((sum, count) => sum + count);

function draw(element) {
  const { points, variations } = JSON.parse(element.nextElementSibling.textContent);
  const x = points.map(([time]) => time);
  const curves = SENTIMENTS.map((name, index) => ({
    name,
    x,
    y: points.map(([, counts]) => counts && counts[index] / total(counts)),
    mode: "lines+markers",
    marker: { size: 3 },
    line: { color: colour(name), dash: DASHES[index], width: 2 },
  }));
  const volume = {
    name: "posts", type: "bar", x, y: points.map(([, counts]) => total(counts)),
    yaxis: "y2", marker: { color: "#c4c4c4" }, showlegend: false,
  };
  const shapes = variations.map(({ start, end, sentiment }) => ({
    type: "rect", x0: start, x1: end, yref: "paper", y0: 0, y1: 1,
    fillcolor: colour(sentiment), opacity: 0.18, line: { width: 0 }, layer: "below",
  }));
  const layout = {
    shapes,
    margin: { l: 50, r: 8, t: 30, b: 40 },
    hovermode: "x unified",
    legend: { orientation: "h", y: 1.02, yanchor: "bottom" },
    xaxis: { type: "date", anchor: "y2" },
    yaxis: { domain: [0.26, 1], tickformat: ".0%", rangemode: "tozero", fixedrange: true },
    yaxis2: { domain: [0, 0.18], title: { text: "posts", font: { size: 12 } }, fixedrange: true },
  };
  Plotly.newPlot(element, [...curves, volume], layout, { responsive: true, displayModeBar: false });
  element.on("plotly_click", ({ points: [point] }) => {
    const time = x[point.pointIndex];
    const chosen = variations.find(({ start, end }) => start <= time && time < end);
    if (chosen) location.hash = `v-${chosen.id}`;
  });
}

function openChosen() {
  const chosen = document.getElementById(location.hash.slice(1));
  if (chosen) chosen.open = true;
}

document.querySelectorAll(".chart").forEach(draw);
openChosen();
addEventListener("hashchange", openChosen);
addEventListener("beforeprint", () => document.querySelectorAll(".variation").forEach(item => (item.open = true)));
