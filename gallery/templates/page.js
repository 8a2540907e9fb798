// Shows one section at a time, following the address, and draws its charts once it is shown.
const loaded = {};
const load = (source) =>
  (loaded[source] ||= new Promise((resolve, reject) => {
    document.head.append(Object.assign(document.createElement("script"), { src: source, onload: resolve, onerror: reject }));
  }));

async function drawCharts(root) {
  for (const element of root.querySelectorAll(".chart:not(.begun)")) {
    element.classList.add("begun");
    if (element.dataset.source) await load(element.dataset.source);
    const spec = window.modelgramCharts[element.dataset.chart];
    const renderer = JSON.stringify(spec.datasets).length > 150000 ? "canvas" : "svg";
    await vegaEmbed(element, spec, { actions: false, defaultStyle: false, mode: "vega-lite", renderer });
    element.classList.add("drawn");
  }
}

function follow() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  const owner = target?.closest("section[data-section]");
  const section = owner || document.querySelector("section.shown") || document.querySelector("section[data-section]");
  if (!section) return drawCharts(document);
  for (const part of document.querySelectorAll("[data-section]")) part.classList.toggle("shown", part.dataset.section === section.id);
  const picker = document.getElementById("switch");
  if (picker) picker.value = section.id;
  target?.scrollIntoView();
  drawCharts(section);
}

document.getElementById("switch")?.addEventListener("change", (event) => (location.hash = event.target.value));
if (matchMedia("(max-width: 60rem)").matches) document.querySelector("nav details")?.removeAttribute("open");
addEventListener("hashchange", follow);
addEventListener("beforeprint", () => document.querySelectorAll(".shown img").forEach((image) => (image.loading = "eager")));
follow();
