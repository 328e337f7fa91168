// Each kind of chart, from the numbers that charts.py gives. No text of a user's reaches Plotly, which reads markup.
const SENTIMENTS = ["negative", "neutral", "positive"];
const DASHES = ["solid", "dot", "dash"];
const HOVER_TIMES = { hour: "%e %b, %H:00", day: "%a %e %b %Y", week: "The week around %e %b %Y" };
const FEWEST_WORDS = 5;
const colour = name => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const total = counts => counts.reduce((sum, count) => sum + count);

// A missing bucket has no counts, and stays a gap.
const trace = (points, value, more) => ({
  x: points.map(([time]) => time),
  y: points.map(([, counts]) => counts && value(counts)),
  ...more,
});

const lines = (points, value) =>
  SENTIMENTS.map((name, index) =>
    trace(points, counts => value(counts, index), {
      name,
      mode: "lines+markers",
      marker: { size: 3 },
      line: { color: colour(name), dash: DASHES[index], width: 2 },
    }),
  );

// A lasting shift is paler, so that a spike on top of it shows.
const band = ({ start, end, kind = "spike" }, fillcolor) => ({
  type: "rect", x0: start, x1: end, yref: "paper", y0: 0, y1: 1,
  fillcolor, opacity: kind === "spike" ? 0.2 : 0.08, line: { width: 0 }, layer: "below",
});

const axis = (text, more) => ({ title: { text, font: { size: 12 } }, fixedrange: true, automargin: true, ...more });

const CHARTS = {
  curves: ({ points, spans, view }) => [
    [
      ...lines(points, (counts, index) => counts[index] / total(counts)),
      trace(points, total, { name: "posts", type: "bar", yaxis: "y2", marker: { color: "#bbbbbb" }, showlegend: false }),
    ],
    {
      xaxis: { anchor: "y2", range: view },
      margin: { l: 50, r: 8, t: 60, b: 40 },
      yaxis: axis("share of posts", { domain: [0.26, 1], tickformat: ".0%", rangemode: "tozero" }),
      yaxis2: axis("posts", { domain: [0, 0.18] }),
      annotations: spans.map(({ start, number, sentiment }) => ({
        x: start, xanchor: "left", yref: "paper", y: 1, yanchor: "bottom", text: `<b>${number}</b>`, borderpad: 0,
        // Neighbours take turns in two rows, so that their numbers don't collide.
        yshift: 13 * (spans.filter(other => other.start < start).length % 2),
        showarrow: false, captureevents: true, font: { color: sentiment === "neutral" ? "#444444" : colour(sentiment) },
      })),
    },
  ],
  rating: ({ points, view }) => [
    [trace(points, total, { name: "stars", mode: "lines+markers", marker: { size: 3 }, line: { color: "#444444", width: 2 } })],
    { xaxis: { range: view }, yaxis: axis("mean rating", { hoverformat: ".2f" }), margin: { l: 50, r: 8, t: 8, b: 40 } },
  ],
  timeline: ({ points, spans }) => [
    [trace(points, total, { name: "posts", type: "bar", marker: { color: colour(spans[0]?.sentiment ?? "neutral") } })],
    { yaxis: axis("posts"), margin: { l: 40, r: 8, t: 4, b: 40 } },
  ],
  dynamics: ({ points }) => [
    [
      ...lines(points, (counts, index) => counts[index]),
      trace(points, ([negative, , positive]) => (positive + negative < FEWEST_WORDS ? null : positive / (positive + negative)), {
        name: "positive, of the words with a tone", mode: "lines+markers", yaxis: "y2", showlegend: false,
        marker: { size: 3 }, line: { color: "#444444", width: 1.5 },
      }),
    ],
    {
      xaxis: { anchor: "y2" },
      yaxis: axis("words", { domain: [0.38, 1], rangemode: "tozero" }),
      yaxis2: axis("", {
        domain: [0, 0.28], range: [-0.1, 1.1], zeroline: false, hoverformat: ".0%",
        tickvals: [0, 0.5, 1], ticktext: ["blame", "even", "praise"],
      }),
    },
  ],
};

function plot(element, chart) {
  const [traces, own] = CHARTS[chart.kind](chart);
  const { spans, unfinished } = chart;
  const note = unfinished && {
    x: unfinished.end, xanchor: "right", yref: "paper", y: 1, yanchor: "top", bgcolor: "#ffffffcc", text: "unfinished", textangle: -90,
    showarrow: false, font: { size: 10, color: "#595959" },
  };
  const layout = {
    margin: { l: 50, r: 8, t: 30, b: 40 },
    font: { family: "system-ui, sans-serif" },
    hovermode: "x unified",
    // On a touch screen a drag must scroll the page.
    dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
    legend: { orientation: "h", yref: "container", y: 1, yanchor: "top" },
    ...own,
    xaxis: { type: "date", hoverformat: HOVER_TIMES[document.body.dataset.bucket], ...own.xaxis },
    shapes: [...spans.map(span => band(span, colour(span.sentiment))), ...(note ? [band(unfinished, "#f0e442")] : [])],
    annotations: [...(own.annotations ?? []), ...(note ? [note] : [])],
  };
  Plotly.newPlot(element, traces, layout, { responsive: true, displayModeBar: false });
}
