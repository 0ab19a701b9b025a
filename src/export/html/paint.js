// Draws what weir has laid out on a canvas. A frame costs one pass over the arrays, and then what is in view.

/**
 * @typedef {[x: number, y: number, width: number, height: number]} Area
 * @typedef {[...Area, radius: number, fill: string, stroke: string, border: number, isPlate: number,
 *   dashes?: number[]]} Shape From its node's corner.
 * @typedef {[x: number, y: number, size: number, color: string, text: string]} Label
 * @typedef {[...Area, parent: number, isOpen: number, shapes: Shape[], labels: Label[], line: number,
 *   title: string, text: string, place: string, change: string]} NodeRow
 * @typedef {[x: number, y: number, dx: number, dy: number, firstEdge: number, endEdge: number, pen: number,
 *   path: string]} Stroke A straight line, and the same with its corner and arrowhead.
 *
 * @typedef {object} Drawing
 * @property {Area} area
 * @property {[x: number, y: number, zoom: number]} camera Where to look if the whole cannot be read.
 * @property {string} function
 * @property {(NodeRow | null)[]} nodes Parents come first. `null` is a node that was left out.
 * @property {number[]} edges The two ends of each edge, or -1.
 * @property {[owners: (number | null)[], arcs: number[], imports: number[]]} flow What depends on what: the node
 *   of each vertex, the two ends of each arc, and each node that stands for a value elsewhere after that value's.
 * @property {Stroke[]} strokes
 * @property {[color: string, dashes: number[]][]} pens
 * @property {[Shape[], Label[]]} overlay What stays in place over the graph.
 * @property {number[]} selected
 *
 * @typedef {{x: number, y: number, zoom: number}} Camera Where the drawing's origin is on the screen.
 * @typedef {{nodes: Uint8Array, strokes: Uint8Array}} Trace A light for each node and each stroke.
 */

const [PARENT, IS_OPEN, SHAPES, LABELS, LINE, TITLE, TEXT, PLACE, CHANGE] = /** @type {const} */ ([
  4, 5, 6, 7, 8, 9, 10, 11, 12,
]);
const [DIM, DOWNSTREAM, UPSTREAM, SELECTED] = [0, 1, 2, 3];
/** Below these zooms, corners and small words are left out. */
const [FAR, NEAR] = [0.25, 0.6];

const rootStyle = getComputedStyle(document.documentElement);
/** @param {string} name */
const themed = (name) => rootStyle.getPropertyValue(`--${name}`);
const LIGHTS = ["", "downstream", "upstream", "selected"].map((name) => name && themed(name));

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Drawing} drawing
 * @param {Camera} camera
 * @param {Trace | null} trace
 * @param {number[]} hits
 */
function paint(pen, drawing, camera, trace, hits) {
  const { clientWidth, clientHeight } = pen.canvas;
  const { zoom } = camera;
  const [left, top] = [-camera.x / zoom - 100, -camera.y / zoom - 100];
  const [right, bottom] = [left + clientWidth / zoom + 200, top + clientHeight / zoom + 200];
  // A canvas has single precision, so all is drawn relative to the corner of the view.
  const [x0, y0] = [Math.round(left), Math.round(top)];
  const ratio = devicePixelRatio;
  let pixel = 1 / zoom;
  pen.reset();
  pen.fillStyle = themed("ground");
  pen.fillRect(0, 0, pen.canvas.width, pen.canvas.height);
  pen.textAlign = "center";
  const shift = [camera.x + x0 * zoom, camera.y + y0 * zoom].map((at) => Math.round(at * ratio));
  pen.setTransform(zoom * ratio, 0, 0, zoom * ratio, shift[0], shift[1]);

  /** @type {[NodeRow, number][]} */
  const seen = [];
  drawing.nodes.forEach((node, id) => {
    if (node && node[0] < right && node[0] + node[2] > left && node[1] < bottom && node[1] + node[3] > top) {
      seen.push([node, id]);
    }
  });
  /** @param {NodeRow} node @param {number} id */
  const fade = (node, id) =>
    (pen.globalAlpha = trace && !node[IS_OPEN] && trace.nodes[id] === DIM ? 0.35 : 1);

  /** @param {Shape} shape @param {number} x @param {number} y */
  function box([dx, dy, width, height, radius, fill, stroke, border, , dashes = []], x, y) {
    pen.beginPath();
    pen.roundRect(x + dx, y + dy, width, height, radius);
    pen.fillStyle = fill;
    pen.fill();
    pen.setLineDash(dashes);
    [pen.strokeStyle, pen.lineWidth] = [stroke, Math.max(border, pixel)];
    pen.stroke();
  }

  /** @param {NodeRow} node @param {string} color @param {number} gap */
  function ring([x, y, width, height], color, gap) {
    if (zoom >= FAR || width * zoom > 30) {
      return box(
        [-gap, -gap, width + 2 * gap, height + 2 * gap, 6 + gap, "#0000", color, 2 * pixel, 0],
        x - x0,
        y - y0,
      );
    }
    pen.fillStyle = color;
    pen.fillRect(
      x - x0,
      y - y0,
      Math.max(width, (1 + gap / 2) * pixel),
      Math.max(height, (1 + gap / 2) * pixel),
    );
  }

  let fontSize = 0;
  /** @param {Label} label @param {number} x @param {number} y */
  function words([dx, dy, size, color, text], x, y) {
    if (size !== fontSize) pen.font = `${(fontSize = size)}px ${themed("mono")}`;
    pen.fillStyle = color;
    pen.fillText(text, x + dx, y + dy);
  }

  /** @param {number} isOpen */
  function boxes(isOpen) {
    for (const [node, id] of seen) {
      if (node[IS_OPEN] !== isOpen) continue;
      fade(node, id);
      if (zoom < FAR && node[2] * zoom < 30 && !isOpen) {
        // A fleck has the colour of its outermost ring, and a change never vanishes.
        ring(node, node[SHAPES].findLast((shape) => !shape[8])?.[6] ?? "", node[CHANGE] ? 6 : 0);
      } else {
        for (const shape of node[SHAPES]) if (!shape[8]) box(shape, node[0] - x0, node[1] - y0);
      }
      if (trace?.nodes[id]) ring(node, LIGHTS[trace.nodes[id]], trace.nodes[id] === SELECTED ? 2 : 0);
    }
  }

  function wires() {
    const { pens, strokes } = drawing;
    /** @type {Stroke[][]} */
    const batches = Array.from({ length: pens.length * LIGHTS.length }, () => []);
    strokes.forEach((stroke, index) => {
      const [x, y, dx, dy] = stroke;
      const isSeen =
        Math.min(x, x + dx) < right &&
        Math.max(x, x + dx) > left &&
        Math.min(y, y + dy) < bottom &&
        Math.max(y, y + dy) > top;
      if (isSeen && Math.abs(dx + dy) >= pixel)
        batches[(trace?.strokes[index] ?? 0) * pens.length + stroke[6]].push(stroke);
    });
    batches.forEach((batch, index) => {
      const [light, [color, dashes]] = [Math.floor(index / pens.length), pens[index % pens.length]];
      // The ink is opaque, or a crowd of faint lanes would add up and hide the boxes.
      const strength = (trace && light === DIM ? 40 : 100) * (zoom < FAR ? 0.5 : 1);
      pen.globalAlpha = 1;
      pen.fillStyle =
        pen.strokeStyle = `color-mix(in srgb, ${LIGHTS[light] || color} ${strength}%, ${themed("ground")})`;
      if (zoom < FAR) {
        for (const [x, y, dx, dy] of batch) pen.fillRect(x - x0, y - y0, dx || pixel, dy || pixel);
        return;
      }
      pen.lineWidth = Math.max(1, pixel) * (light ? 2 : 1);
      pen.setLineDash(dashes);
      pen.stroke(
        new Path2D(
          batch.map((stroke) => `M${stroke[0] - x0 + 0.5} ${stroke[1] - y0 + 0.5}${stroke[7]}`).join(""),
        ),
      );
    });
  }

  boxes(1);
  wires();
  boxes(0);
  pen.globalAlpha = 1;
  for (const id of hits) ring(/** @type {NodeRow} */ (drawing.nodes[id]), themed("hit"), 6);
  for (const [node, id] of seen) {
    const [x, y, width, height] = [node[0] - x0, node[1] - y0, node[2], node[3]];
    fade(node, id);
    if (zoom >= NEAR) {
      for (const shape of node[SHAPES]) if (shape[8]) box(shape, x, y);
      for (const label of node[LABELS]) words(label, x, y);
    } else if (width * zoom > 30 && height * zoom > 10) {
      // From afar a node has only its title, at a size that can be read.
      const size = Math.max(14, 10 * pixel);
      const [room, title] = [Math.floor(width / size / 0.6) - 1, node[TITLE]];
      const text = title.length > room ? `${title.slice(0, room - 1)}…` : title;
      const at = node[IS_OPEN]
        ? [(text.length + 1) * 0.3 * size, 1.2 * size]
        : [width / 2, height / 2 + 0.35 * size];
      words([at[0], at[1], size, node[LABELS][0]?.[3] ?? "", text], x, y);
    }
  }

  // The overlay keeps its distance from the bottom left corner.
  pen.setTransform(ratio, 0, 0, ratio, 0, 0);
  pen.globalAlpha = pixel = 1;
  const [shapes, labels] = drawing.overlay;
  const x = 12 - Math.min(...shapes.map((shape) => shape[0]));
  const y = clientHeight - 12 - Math.max(...shapes.map((shape) => shape[1] + shape[3]));
  for (const shape of shapes) box(shape, x, y);
  for (const label of labels) words(label, x, y);
}
