import { ONE, divInt } from "../math/fixed.js";
import * as vec2 from "../math/vec2.js";
import { rulesOf } from "../wire/messages.js";

/** @import { Predictor, Rules, State } from "../prediction.js" */

/**
 * How far a stick moves its player in one tick.
 * @param {vec2.Vec2} stick A length of 1 is full speed, and more is no faster.
 * @param {number} speed
 * @param {number} tickRateHz
 */
export const stride = (stick, speed, tickRateHz) =>
  vec2.scale(vec2.atMost(vec2.clamp(stick, ONE), ONE), divInt(speed, tickRateHz));

/**
 * Predicts a walker.
 * @param {Rules} welcome
 * @returns {Predictor<State>}
 */
export function walk(welcome) {
  const { speed, field_size } = rulesOf(welcome).walk;
  return {
    start: ({ transform }) => ({ transform }),
    step({ transform }, { stick }) {
      const goal = vec2.add(transform.position, stride(stick, speed, welcome.tick_rate_hz));
      return { transform: { position: vec2.clamp(goal, divInt(field_size, 2)), heading: 0 } };
    },
  };
}
