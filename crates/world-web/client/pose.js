import { toRadians } from "./math/angle.js";
import { ONE } from "./math/fixed.js";

/**
 * @typedef {{position: {x: number, y: number}, heading: number}} Transform As the host has it.
 * @typedef {{x: number, y: number, heading: number}} Pose For drawing: in units and radians.
 */

/** @type {(transform: Transform) => Pose} */
export const poseOf = ({ position, heading }) => ({
  x: position.x / ONE,
  y: position.y / ONE,
  heading: toRadians(heading),
});

/** @type {(from: Pose, to: Pose) => Pose} What takes one to the other, turning the shorter way. */
export function difference(from, to) {
  const turn = to.heading - from.heading;
  return {
    x: to.x - from.x,
    y: to.y - from.y,
    heading: Math.atan2(Math.sin(turn), Math.cos(turn)),
  };
}

/** @type {(pose: Pose, change: Pose, share: number) => Pose} */
export const moved = (pose, change, share) => ({
  x: pose.x + change.x * share,
  y: pose.y + change.y * share,
  heading: pose.heading + change.heading * share,
});
