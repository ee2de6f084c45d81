import { bearing, toward } from "../geometry.js";

/** @import { Tiles } from "../../client/index.js" */
/** @import { Point } from "../geometry.js" */
/** @import { Stage } from "../stage.js" */

/** Far enough to leave any screen, in units. */
const SHADOW_LENGTH = 2000;

/** A map's walls, ready to draw. */
export class Walls {
  #blocks = new Path2D();
  #outline = new Path2D();
  /** @type {[Point, Point][]} Where wall meets floor, each running the same way round its wall. */
  #faces = [];

  /** @param {Tiles} tiles */
  constructor(tiles) {
    this.size = { x: tiles.columns, y: tiles.rows };
    this.centre = { x: tiles.columns / 2, y: tiles.rows / 2 };
    for (let y = 0; y < tiles.rows; y++) {
      for (let x = 0; x < tiles.columns; x++) {
        if (!tiles.isSolid(x, y)) continue;
        this.#blocks.rect(x, y, 1, 1);
        const corners = [
          { x, y },
          { x: x + 1, y },
          { x: x + 1, y: y + 1 },
          { x, y: y + 1 },
        ];
        [
          [0, -1],
          [1, 0],
          [0, 1],
          [-1, 0],
        ].forEach(([right, down], side) => {
          if (!tiles.isSolid(x + right, y + down))
            this.#faces.push([corners[side], corners[(side + 1) % 4]]);
        });
      }
    }
    for (const [from, to] of this.#faces) {
      this.#outline.moveTo(from.x, from.y);
      this.#outline.lineTo(to.x, to.y);
    }
  }

  /** @param {Stage} stage */
  drawFloor({ pen }) {
    pen.fillStyle = "#151d38";
    pen.fillRect(0, 0, this.size.x, this.size.y);
  }

  /**
   * Darkens what walls hide from `eye`. The host sends no enemy who is there.
   * @param {Stage} stage
   * @param {Point} eye
   */
  drawShadows({ pen }, eye) {
    const far = (/** @type {Point} */ point) => toward(point, bearing(eye, point), SHADOW_LENGTH);
    pen.beginPath();
    for (const [from, to] of this.#faces) {
      if ((to.x - from.x) * (eye.y - from.y) >= (to.y - from.y) * (eye.x - from.x)) continue;
      pen.moveTo(from.x, from.y);
      for (const { x, y } of [to, far(to), far(from)]) pen.lineTo(x, y);
    }
    pen.fillStyle = "#090d1ab8";
    pen.fill();
  }

  /** @param {Stage} stage */
  draw({ pen, pixelsPerUnit }) {
    Object.assign(pen, { fillStyle: "#27335c", strokeStyle: "#5a6fb8" });
    pen.lineWidth = Math.min(0.15, 1.5 / pixelsPerUnit);
    pen.fill(this.#blocks);
    pen.stroke(this.#outline);
  }
}
