import { TURN, between, distance, toward } from "../geometry.js";
import { shade } from "../stage.js";

/** @import { Point } from "../geometry.js" */
/** @import { Stage } from "../stage.js" */

/** The gap between the balls that make a body, in diameters, and the balls in one stripe. */
const SPACING = 0.25;
const STRIPE = 4;

/** @type {(points: Point[]) => number} */
export const lengthOf = (points) =>
  points.reduce((sum, point, at) => sum + distance(point, points[at - 1] ?? point), 0);

/**
 * Points at even gaps along the start of a path, and the point at `length`.
 * @param {Point[]} path
 * @param {number} length
 * @param {number} gap
 */
function spacedAlong(path, length, gap) {
  const points = [path[0]];
  let passed = 0;
  for (let at = 1; at < path.length && passed < length; at++) {
    const span = distance(path[at - 1], path[at]);
    for (let next; (next = Math.min(points.length * gap, length)) < passed + span;) {
      points.push(between(path[at - 1], path[at], (next - passed) / span));
      if (next === length) return points;
    }
    passed += span;
  }
  return [...points, path[path.length - 1]];
}

/**
 * @param {Stage} stage
 * @param {{path: Point[], length: number, heading: number, diameter: number, hue: number,
 *   shines?: boolean}} snake Its path starts at the head, and may be longer than it is.
 */
export function drawSnake(stage, { path, length, heading, diameter, hue, shines }) {
  const [[head], balls] = [path, spacedAlong(path, length, diameter * SPACING)];
  stage.glow(head, diameter * (shines ? 4 : 2.2), hue);
  if (shines) stage.line(balls, diameter * 1.5, shade(hue, 66, 0.3));
  for (let at = balls.length - 1; at >= 0; at--) {
    const isPale = Math.floor(at / STRIPE) % 2 === 1;
    if (stage.shows(balls[at], diameter))
      stage.ball(balls[at], diameter / 2, hue, isPale ? 68 : 57);
  }
  for (const side of [-1, 1]) {
    const eye = toward(head, heading + (side * TURN) / 7, diameter * 0.29);
    stage.disc(eye, diameter * 0.19, "#fff");
    stage.disc(toward(eye, heading, diameter * 0.06), diameter * 0.1, "#0b1020");
  }
}
