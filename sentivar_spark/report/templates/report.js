// Charts are drawn, and smaller variations unpacked, only when they are needed.
async function unpack(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// The library takes a second to start, so the rest of the page goes first. From a URL it compiles on another thread.
function loadPlotly(onload) {
  const source = new Blob([document.getElementById("plotly").textContent], { type: "text/javascript" });
  document.head.append(Object.assign(document.createElement("script"), { src: URL.createObjectURL(source), onload }));
}

unpack(document.getElementById("packed").textContent).then(packed => {
  const plotlyLoaded = new Promise(loadPlotly);
  const inView = new IntersectionObserver(
    entries => entries.forEach(({ isIntersecting, target }) => isIntersecting && plotlyLoaded.then(() => draw(target))),
    { rootMargin: "300px" },
  );
  const watch = root => root.querySelectorAll(".chart").forEach(chart => inView.observe(chart));

  function draw(element) {
    if (!window.Plotly || element.data || element.closest("details:not([open])")) return;
    const chart = packed[element.dataset.chart];
    plot(element, chart);
    element.on("plotly_clickannotation", ({ index }) => choose(chart.spans[index]));
    element.on("plotly_click", ({ points: [{ pointIndex }] }) => {
      const [time] = chart.points[pointIndex];
      const spans = chart.spans.filter(({ start, end }) => start <= time && time < end);
      choose(spans.find(({ kind }) => kind === "spike") ?? spans[0]);
    });
  }

  function choose(span) {
    if (!span?.id) return;
    location.hash = `v-${span.id}`;
    showChosen();
  }

  function fill(details) {
    const place = details.querySelector(":scope > [data-markup]:empty");
    if (place) place.innerHTML = packed[place.dataset.markup];
    details.querySelectorAll(".chart").forEach(chart => inView.unobserve(chart));
    watch(details);
  }

  function showChosen() {
    const chosen = document.getElementById(location.hash.slice(1));
    if (!(chosen instanceof HTMLDetailsElement)) return;
    for (let open = chosen; open; open = open.parentElement.closest("details")) open.open = true;
    fill(chosen);
    chosen.scrollIntoView();
  }

  const drawn = () => [...document.querySelectorAll(".chart")].filter(chart => chart.data);
  let openedForPrint = [];
  addEventListener("beforeprint", () => {
    const closed = document.querySelectorAll(":is(.variation, .facet.whole):not([open])");
    openedForPrint = [...closed].filter(details => !details.querySelector("[data-markup]"));
    openedForPrint.forEach(details => (details.open = true));
    document.querySelectorAll(".chart").forEach(draw);
    drawn().forEach(chart => Plotly.relayout(chart, { width: 660 }));
  });
  addEventListener("afterprint", () => {
    openedForPrint.forEach(details => (details.open = false));
    drawn().forEach(chart => Plotly.relayout(chart, { width: null, autosize: true }));
  });

  addEventListener("hashchange", showChosen);
  document.addEventListener("toggle", ({ target }) => target.open && fill(target), true);
  document.querySelectorAll("details[open]").forEach(fill);
  watch(document);
  showChosen();
});
