/** Drawing in a plot's own coordinates. Colours are the names of CSS variables. */

/** @typedef {{x: number, y: number}} Spot */
/** @typedef {ReturnType<typeof createPen>} Pen */

/** Series differ in shape as well as in colour. Each is a path around the origin, 2 wide. */
const SHAPES = {
  circle: "M1 0A1 1 0 1 1 -1 0A1 1 0 1 1 1 0",
  square: "M-.9 -.9H.9V.9H-.9Z",
  triangle: "M0 -1.2L1.2 .9H-1.2Z",
  diamond: "M0 -1.3L1.3 0L0 1.3L-1.3 0Z",
  wedge: "M0 1.2L1.2 -.9H-1.2Z",
  plus: "M-.4 -1.2H.4V-.4H1.2V.4H.4V1.2H-.4V.4H-1.2V-.4H-.4Z",
  left: "M-1.2 0L.9 1.2V-1.2Z",
  right: "M1.2 0L-.9 1.2V-1.2Z",
  cross: "M-1.3 -.8L-.8 -1.3L0 -.5L.8 -1.3L1.3 -.8L.5 0L1.3 .8L.8 1.3L0 .5L-.8 1.3L-1.3 .8L-.5 0Z",
};

/** @typedef {keyof typeof SHAPES} Shape */
/** @typedef {{colour: string, shape?: Shape, dash?: number[], width?: number, size?: number, alpha?: number}} Look */

const SERIES_COUNT = 8;

/** The share of a text that lies to the left of its spot. */
const ALIGNMENTS = { left: 0, centre: 0.5, right: 1 };

/**
 * @param {number} position
 * @returns {Look}
 */
export const seriesLook = (position) => ({
  colour: `series-${position % SERIES_COUNT}`,
  shape: /** @type {Shape} */ (Object.keys(SHAPES)[position % SERIES_COUNT]),
});

/** @param {Shape} shape */
export const shapePath = (shape) => SHAPES[shape];

/** @param {string} name */
export const cssValue = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/**
 * @param {CanvasRenderingContext2D} canvas
 * @param {(spot: Spot) => Spot} toPixels in CSS pixels, which the canvas is scaled to
 */
export function createPen(canvas, toPixels) {
  /** @param {Look} look */
  function dip({ colour, dash = [], width = 1.5, alpha = 1 }) {
    canvas.fillStyle = canvas.strokeStyle = cssValue(colour);
    canvas.lineWidth = width;
    canvas.lineJoin = "bevel";
    canvas.globalAlpha = alpha;
    canvas.setLineDash(dash);
  }

  return {
    toPixels,

    /** @type {(spots: Spot[], look: Look) => void} */
    line(spots, look) {
      dip(look);
      canvas.beginPath();
      thin(spots.map(toPixels)).forEach(({ x, y }) => canvas.lineTo(x, y));
      canvas.stroke();
    },

    /** The outline keeps a very thin area in sight. @type {(corners: Spot[], look: Look) => void} */
    area(corners, look) {
      dip(look);
      canvas.beginPath();
      corners.map(toPixels).forEach(({ x, y }) => canvas.lineTo(x, y));
      canvas.closePath();
      canvas.fill();
      canvas.stroke();
    },

    /** @type {(spots: Spot[], look: Look) => void} */
    dots(spots, look) {
      dip(look);
      const size = look.size ?? 3;
      const shape = new Path2D();
      shape.addPath(new Path2D(SHAPES[look.shape ?? "circle"]), new DOMMatrix().scale(size));
      const taken = new Set();
      for (const { x, y } of spots.map(toPixels)) {
        const cell = Math.round(x / 1.5) * 65536 + Math.round(y / 1.5);
        if (!taken.has(cell)) {
          taken.add(cell);
          canvas.translate(x, y);
          canvas.fill(shape);
          canvas.translate(-x, -y);
        }
      }
    },

    /** Each is two opposite corners. @type {(boxes: [Spot, Spot][], look: Look) => void} */
    boxes(boxes, look) {
      dip(look);
      let drawn = { left: NaN, y: NaN };
      for (const corners of boxes) {
        const [from, to] = corners.map(toPixels);
        const [left, right] = [Math.round(from.x), Math.round(to.x)];

        // Of thousands of bars, most fall on the pixels of the one before.
        if (left !== drawn.left || right > left + 1 || Math.abs(to.y - drawn.y) > 0.5) {
          canvas.fillRect(left, from.y, Math.max(right - left, 1), to.y - from.y || 1);
          drawn = { left, y: to.y };
        }
      }
    },

    /**
     * A ring, and a line from it that stops `gap` short of the offset.
     * @type {(spot: Spot, look: Look & {size: number, dx: number, dy: number, gap: number}) => void}
     */
    pointer(spot, { size, dx, dy, gap, ...look }) {
      const { x, y } = toPixels(spot);
      const angle = Math.atan2(dy, dx);
      dip(look);
      canvas.beginPath();
      canvas.arc(x, y, size, angle, angle + 2 * Math.PI);
      canvas.lineTo(x + dx - gap * Math.cos(angle), y + dy - gap * Math.sin(angle));
      canvas.stroke();
    },

    /** @type {(text: string, spot: Spot, look: Look & {dx?: number, dy?: number, align?: keyof typeof ALIGNMENTS}) => void} */
    text(text, spot, look) {
      const { x, y } = toPixels(spot);
      canvas.font = `600 11px ${cssValue("font")}`;
      canvas.textAlign = "left";
      canvas.textBaseline = "middle";
      const shift = ALIGNMENTS[look.align ?? "left"] * canvas.measureText(text).width;
      const [left, middle] = [Math.max(x + (look.dx ?? 0) - shift, 2), y + (look.dy ?? 0)];
      dip({ colour: "card", width: 3 });
      canvas.strokeText(text, left, middle);
      dip(look);
      canvas.fillText(text, left, middle);
    },
  };
}

/**
 * Of the points that fall in one column of pixels, only the highest and lowest can be seen.
 * @param {Spot[]} spots in pixels
 */
function thin(spots) {
  const kept = [];
  for (let start = 0, end = 0; start < spots.length; start = end) {
    while (end < spots.length && Math.round(spots[end].x) === Math.round(spots[start].x)) {
      end++;
    }
    end = Math.max(end, start + 1);
    const column = spots.slice(start, end);
    if (column.length > 2) {
      column.sort((upper, lower) => upper.y - lower.y).splice(1, column.length - 2);
    }
    kept.push(...column);
  }
  return kept;
}
