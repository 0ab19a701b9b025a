// The camera, the search, the selection and the timeline. Text from the IR is only ever set as `textContent`.

/**
 * @typedef {{snapshot: number, pass: string, failed: boolean, shown: boolean, added: number, removed: number,
 *   changed: number}} Step
 */

/** @param {string} selector */
const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
const canvas = /** @type {HTMLCanvasElement} */ (find("canvas"));
const search = /** @type {HTMLInputElement} */ (find("#search"));
const [view, details, timeline] = ["main", "#details", "#timeline"].map(find);
const sources = [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-step]"))];
/** @type {Step[]} */
const steps = sources.map((source) => JSON.parse(source.dataset.step ?? ""));

/** A paint that takes longer, in milliseconds, waits until the camera rests. The last picture moves meanwhile. */
const SLOW = 25;
/** The most nodes in one list. */
const LISTED = 200;

/** @type {Drawing} */
let drawing;
/** @type {Camera} */
let camera = { x: 0, y: 0, zoom: 1 };
/** @type {Trace | null} */
let trace = null;
/** @type {number[]} */
let hits = [];
/** @type {number[][][]} For each vertex of the flow, what it depends on, and what depends on it. */
let dependences;
let [current, currentHit, hasMoved] = [0, -1, false];
let painted = { camera, took: 0, request: 0, timer: 0 };

/** @param {number} id */
const nodeAt = (id) => /** @type {NodeRow} */ (drawing.nodes[id]);
/** @param {(node: NodeRow) => unknown} test */
const nodesWhere = (test) => drawing.nodes.flatMap((node, id) => (node && test(node) ? [id] : []));
/** @param {number[]} ends */
const pairs = (ends) => Array.from({ length: ends.length / 2 }, (_, at) => [ends[2 * at], ends[2 * at + 1]]);

function repaint() {
  clearTimeout(painted.timer);
  cancelAnimationFrame(painted.request);
  painted.request = requestAnimationFrame(() => {
    const start = performance.now();
    paint(/** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d")), drawing, camera, trace, hits);
    canvas.style.transform = "";
    painted.camera = camera;
    // The browser rasterises after this callback, and before the next task.
    setTimeout(() => (painted.took = performance.now() - start));
  });
}

/** @param {Camera} next */
function move(next) {
  [camera, hasMoved] = [next, true];
  if (painted.took < SLOW) return repaint();
  const [old, scale] = [painted.camera, camera.zoom / painted.camera.zoom];
  canvas.style.transform = `translate(${camera.x - old.x * scale}px, ${camera.y - old.y * scale}px) scale(${scale})`;
  clearTimeout(painted.timer);
  painted.timer = setTimeout(repaint, 120);
}

/** @param {Area | NodeRow} area */
const zoomToFit = ([, , width, height]) =>
  Math.min(view.clientWidth / width, view.clientHeight / height, 1.4);

/** @param {Area | NodeRow} area @param {number} zoom */
function look([x, y, width, height], zoom) {
  camera = {
    x: view.clientWidth / 2 - (x + width / 2) * zoom,
    y: view.clientHeight / 2 - (y + height / 2) * zoom,
    zoom,
  };
  repaint();
}

function fit() {
  hasMoved = true;
  look(drawing.area, zoomToFit(drawing.area));
}

function lookFirst() {
  const [x, y, zoom] = drawing.camera;
  zoomToFit(drawing.area) < FAR ? look([x, y, 0, 0], zoom) : fit();
  hasMoved = false;
}

/** @param {number} factor @param {number} x @param {number} y */
function zoomAt(factor, x, y) {
  const zoom = Math.min(Math.max(camera.zoom * factor, zoomToFit(drawing.area) / 2), 6);
  move({ x: x - ((x - camera.x) * zoom) / camera.zoom, y: y - ((y - camera.y) * zoom) / camera.zoom, zoom });
}

/** @param {number} id */
function goTo(id) {
  hasMoved = true;
  select([id]);
  look(nodeAt(id), Math.min(Math.max(camera.zoom, 1), 0.9 * zoomToFit(nodeAt(id))));
}

/** Lights some nodes, with what they depend on and what depends on them. @param {number[]} ids */
function traced(ids) {
  const isSeed = new Uint8Array(drawing.nodes.length);
  for (const id of ids) isSeed[id] = 1;
  drawing.nodes.forEach((node, id) => (isSeed[id] ||= node ? (isSeed[node[PARENT]] ?? 0) : 0));
  const [owners, imports] = [drawing.flow[0], pairs(drawing.flow[2])];
  for (const [home, id] of imports) if (ids.includes(id)) isSeed[home] = 1;
  const [above, below] = dependences.map((side) => {
    const reached = new Set([...owners.keys()].filter((vertex) => isSeed[owners[vertex] ?? -1]));
    const isLit = isSeed.slice();
    for (const vertex of reached) {
      isLit[owners[vertex] ?? -1] = 1;
      for (const next of side[vertex]) reached.add(next);
    }
    for (const [home, id] of imports) isLit[id] = isLit[home];
    return isLit;
  });
  for (const [home, id] of imports) isSeed[id] = isSeed[home];
  const nodes = isSeed.map((seed, id) =>
    seed ? SELECTED : above[id] ? UPSTREAM : below[id] ? DOWNSTREAM : DIM,
  );
  // For each light, how many of the edges before each have it. A stroke carries a run of edges.
  const counts = LIGHTS.map(() => new Uint32Array(drawing.edges.length / 2 + 1));
  for (let edge = 0; 2 * edge < drawing.edges.length; edge++) {
    const [from, to] = [drawing.edges[2 * edge], drawing.edges[2 * edge + 1]];
    const joins = (/** @type {Uint8Array} */ lit) => lit[from] && lit[to];
    const light = joins(isSeed) ? SELECTED : joins(above) ? UPSTREAM : joins(below) ? DOWNSTREAM : DIM;
    counts.forEach((count, own) => (count[edge + 1] = count[edge] + Number(own === light)));
  }
  const lightOf = (/** @type {Stroke} */ stroke) =>
    counts.findLastIndex((count) => count[stroke[5]] > count[stroke[4]]);
  return { nodes, strokes: Uint8Array.from(drawing.strokes, lightOf) };
}

/** @param {HTMLElement} parent @param {string} tag @param {string} text */
function add(parent, tag, text, className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

/** @param {string} heading @param {number[]} ids */
function addList(heading, ids, className = "") {
  if (ids.length) add(details, "h3", `${heading} (${ids.length})`);
  for (const id of ids.slice(0, LISTED)) {
    const node = nodeAt(id);
    const button = add(details, "button", node[TITLE], className);
    add(button, "span", ` ${className ? node[LINE] || "" : node[CHANGE]}`, "faint");
    button.onclick = () => goTo(id);
  }
}

/** The nodes at one end of the edges that enter the selection or leave it. @param {number} end */
function farEnds(end) {
  const isSelected = (/** @type {number} */ id) => trace?.nodes[id] === SELECTED;
  const crossing = pairs(drawing.edges).filter((edge) => isSelected(edge[1 - end]) && !isSelected(edge[end]));
  return [...new Set(crossing.map((edge) => edge[end]))];
}

/** @param {number[]} ids */
function select(ids) {
  trace = ids.length ? traced(ids) : null;
  details.replaceChildren();
  if (ids.length === 1) {
    const node = nodeAt(ids[0]);
    add(details, "h2", node[TITLE]);
    const facts = { Text: node[TEXT], Line: node[LINE], Location: node[PLACE], "This pass": node[CHANGE] };
    for (const [heading, text] of Object.entries(facts).filter(([, text]) => text)) {
      add(details, "h3", heading);
      add(details, "p", String(text));
    }
    addList("From", farEnds(0), "upstream");
    addList("To", farEnds(1), "downstream");
  } else if (ids.length) {
    addList("Selected", ids);
  } else {
    add(details, "h2", steps[current].pass || drawing.function);
    add(details, "div", "Drag to pan, and scroll to zoom. Click a box to trace it.", "faint");
    if (steps.length > 1) add(details, "div", "[ and ] step through the passes.", "faint");
    const [{ added, removed, changed }, marked] = [steps[current], nodesWhere((node) => node[CHANGE])];
    addList("Changed by this pass", marked);
    if (added + removed + changed && !marked.length)
      add(details, "h3", "This pass changed only ops that are not drawn.");
  }
  repaint();
}

function findHits() {
  const terms = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (/** @type {string} */ text) => terms.every((term) => text.includes(term));
  hits = terms.length
    ? nodesWhere((node) => matches(`${node[TITLE]} ${node[TEXT]} ${node[PLACE]}`.toLowerCase()))
    : [];
  currentHit = -1;
  find("#hits").textContent = terms.length ? `${hits.length} found` : "";
  repaint();
}

/** @param {number} index */
function show(index) {
  if (!steps[index]) return;
  const before = drawing?.function;
  [current, drawing] = [index, JSON.parse(sources[index].textContent ?? "")];
  const [owners, arcs] = drawing.flow;
  dependences = [0, 1].map(() => owners.map(() => []));
  for (const [from, to] of pairs(arcs)) {
    dependences[0][to].push(from);
    dependences[1][from].push(to);
  }
  find("#function").textContent = drawing.function;
  [...timeline.children].forEach((chip, at) => (chip.ariaCurrent = String(at === index)));
  timeline.children[index]?.scrollIntoView({ inline: "center" });
  findHits();
  select(drawing.selected);
  if (!hasMoved || before !== drawing.function) lookFirst();
}

steps.forEach((step, index) => {
  if (steps.length === 1) return;
  const chip = add(timeline, "button", "");
  add(chip, "div", (chip.title = step.pass));
  add(chip, "span", String(step.snapshot), "faint");
  for (const [sign, key] of /** @type {const} */ ([
    ["+", "added"],
    ["−", "removed"],
    ["~", "changed"],
  ])) {
    if (step[key]) add(chip, "span", sign + step[key], key);
  }
  if (step.failed) add(chip, "span", "failed", "removed");
  chip.onclick = () => show(index);
});

/** @type {Map<number, PointerEvent>} The fingers that are down, or the mouse. */
const pointers = new Map();
let travelled = 0;
/** @param {MouseEvent} event */
const placeOf = (event) => [event.clientX - view.offsetLeft, event.clientY - view.offsetTop];

view.addEventListener("pointerdown", (event) => {
  travelled = pointers.size ? Infinity : 0;
  pointers.set(event.pointerId, event);
  view.setPointerCapture(event.pointerId);
});
view.addEventListener("pointermove", (event) => {
  const last = pointers.get(event.pointerId);
  if (!last) return;
  pointers.set(event.pointerId, event);
  const other = [...pointers.values()].find((pointer) => pointer !== event);
  const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
  travelled += Math.hypot(dx, dy);
  if (!other) return move({ ...camera, x: camera.x + dx, y: camera.y + dy });
  const [now, before] = [event, last].map((at) =>
    Math.hypot(at.clientX - other.clientX, at.clientY - other.clientY),
  );
  const [x, y] = placeOf(other);
  zoomAt(now / before || 1, x, y);
});
view.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
view.addEventListener("pointerup", (event) => {
  if (!pointers.delete(event.pointerId) || travelled > 4) return;
  const [screenX, screenY] = placeOf(event);
  const [x, y] = [(screenX - camera.x) / camera.zoom, (screenY - camera.y) / camera.zoom];
  select(
    nodesWhere(
      (node) => x >= node[0] && x <= node[0] + node[2] && y >= node[1] && y <= node[1] + node[3],
    ).slice(-1),
  );
});
view.addEventListener("wheel", (event) => {
  event.preventDefault();
  const [x, y] = placeOf(event);
  zoomAt(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : event.ctrlKey ? 0.01 : 0.002)), x, y);
});

search.oninput = findHits;
search.addEventListener("keydown", (event) => {
  event.stopPropagation();
  if (event.key === "Escape") search.blur();
  if (event.key !== "Enter" || !hits.length) return;
  currentHit = event.shiftKey ? (Math.max(currentHit, 0) || hits.length) - 1 : (currentHit + 1) % hits.length;
  find("#hits").textContent = `${currentHit + 1} of ${hits.length}`;
  goTo(hits[currentHit]);
});
find("#fit").onclick = fit;

/** @type {Record<string, () => void>} */
const KEYS = {
  "/": () => search.select(),
  "[": () => show(current - 1),
  "]": () => show(current + 1),
  "+": () => zoomAt(1.4, view.clientWidth / 2, view.clientHeight / 2),
  "-": () => zoomAt(1 / 1.4, view.clientWidth / 2, view.clientHeight / 2),
  f: fit,
  Escape: () => select([]),
};
document.onkeydown = (event) => {
  if (!Object.hasOwn(KEYS, event.key) || event.metaKey || (event.ctrlKey && !event.altKey)) return;
  event.preventDefault();
  KEYS[event.key]();
};

function resize() {
  [canvas.width, canvas.height] = [view.clientWidth, view.clientHeight].map((side) =>
    Math.round(side * devicePixelRatio),
  );
  hasMoved ? repaint() : lookFirst();
}

show(steps.findIndex((step) => step.shown));
resize();
window.onresize = resize;
