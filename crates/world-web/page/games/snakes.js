import { TURN, between, distance, toward } from "../geometry.js";
import { shade } from "../stage.js";

/** @import { Point } from "../geometry.js" */
/** @import { Stage } from "../stage.js" */

/** @type {(points: Point[]) => number} */
export const lengthOf = (points) =>
  points.reduce((sum, point, at) => sum + distance(point, points[at - 1] ?? point), 0);

/**
 * The start of a path, up to a length.
 * @param {Point[]} points
 * @param {number} length
 */
export function cutTo(points, length) {
  for (let at = 1; at < points.length; at++) {
    const gap = distance(points[at - 1], points[at]);
    if (gap > length)
      return [...points.slice(0, at), between(points[at - 1], points[at], length / gap)];
    length -= gap;
  }
  return points;
}

/**
 * @param {Stage} stage
 * @param {{path: Point[], heading: number, diameter: number, hue: number, shines?: boolean}} snake
 *   Its path starts at the head.
 */
export function drawSnake(stage, { path, heading, diameter, hue, shines }) {
  const [[head], { pen }] = [path, stage];
  stage.glow(head, diameter * (shines ? 4 : 2.4), hue);
  stage.line(
    [head, ...path],
    diameter * (shines ? 1.7 : 1.4),
    shade(hue, 60, shines ? 0.25 : 0.08),
  );
  stage.stroke(diameter, shade(hue, 36));
  stage.stroke(diameter * 0.8, shade(hue, 54));
  pen.setLineDash([0, diameter * 0.9]);
  stage.stroke(diameter * 0.56, shade(hue + 14, shines ? 84 : 68));
  pen.setLineDash([]);

  stage.disc(head, diameter * 0.5, shade(hue, 64));
  for (const side of [-1, 1]) {
    const eye = toward(head, heading + (side * TURN) / 7, diameter * 0.29);
    stage.disc(eye, diameter * 0.19, "#fff");
    stage.disc(toward(eye, heading, diameter * 0.06), diameter * 0.1, "#0b1020");
  }
}
