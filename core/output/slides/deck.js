// Fits each slide to its page and draws its chart. For PowerPoint, it also says where each part is.
const WORDS = ".np-question, .np-h1, .np-scope, .np-notice, .np-sentence, .np-notes";
const IN_A_PICTURE = ".np-card *, .np-table *";

function shrinkToFit(slide) {
  let size = parseFloat(getComputedStyle(slide).fontSize);
  while (slide.scrollHeight > slide.clientHeight + 1 && size > 6) {
    size *= 0.96;
    slide.style.fontSize = `${size}px`;
  }
}

function drawChart(place) {
  const { data, layout } = JSON.parse(place.dataset.figure);
  const size = { width: place.clientWidth, height: Math.min(place.clientHeight, 1.15 * layout.height) };
  const plot = place.appendChild(document.createElement("div"));
  return Plotly.newPlot(plot, data, { ...layout, ...size }, { staticPlot: true });
}

function boxOf(element, section) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x, y: y - section.getBoundingClientRect().y, width, height };
}

function runsOf(element) {
  const runs = [];
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const { parentElement, textContent: text } = walker.currentNode;
    const { color, fontWeight } = getComputedStyle(parentElement);
    runs.push({
      text,
      colour: color.match(/\d+/g).slice(0, 3).map(Number),
      isBold: fontWeight >= 600,
      isHighlighted: !!parentElement.closest(".np-highlighted, .np-answer"),
    });
  }
  return runs;
}

function measure(section) {
  const words = [...section.querySelectorAll(".np-office")].map((element) => {
    const style = getComputedStyle(element);
    return {
      isTitle: element.matches("h1"),
      box: boxOf(element, section),
      font: style.fontFamily.split(",")[0].replaceAll('"', ""),
      size: parseFloat(style.fontSize),
      opacity: Number(style.opacity),
      runs: runsOf(element),
    };
  });
  const picture = section.querySelector(".np-plot > div") ?? section.querySelector(".np-picture");
  return { words, picture: picture && { box: boxOf(picture, section), text: picture.innerText } };
}

async function layOut(isForOffice) {
  for (const element of isForOffice ? document.querySelectorAll(WORDS) : []) {
    if (!element.matches(IN_A_PICTURE)) element.classList.add("np-office");
  }
  await Promise.all([...document.fonts].map((font) => font.load()));
  document.querySelectorAll(".np-slide").forEach(shrinkToFit);
  await Promise.all([...document.querySelectorAll(".np-plot")].map(drawChart));
  const measured = [...document.querySelectorAll("section")].map(measure);
  document.body.classList.add("np-photographed");
  return measured;
}
