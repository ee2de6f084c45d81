import * as angle from "../math/angle.js";
import { divInt } from "../math/fixed.js";
import * as vec2 from "../math/vec2.js";
import { rulesOf } from "../wire/messages.js";

/** @import { Predictor, Rules, State } from "../prediction.js" */
/** @typedef {State & {points: {held: number, owed: number}}} Snake */

/**
 * Predicts a snake's head, and what its boost costs.
 * @param {Rules} welcome
 * @returns {Predictor<Snake>}
 */
export function arena(welcome) {
  const [rules, tickRateHz] = [rulesOf(welcome).snake, welcome.tick_rate_hz];
  const left = angle.fromDegrees(divInt(rules.turn_degrees, tickRateHz));
  /** @type {Record<string, number>} */
  const turns = { straight: 0, left, right: -left };
  return {
    start: ({ transform, points }) => ({ transform, points }),
    step({ transform, points }, { steer }) {
      const heading = angle.wrap(transform.heading + turns[steer.turn]);
      let speed = rules.speed;
      if (steer.boost && points.held > 0) {
        speed = rules.boost_speed;
        const owed = points.owed + rules.boost_cost;
        const held = Math.max(0, points.held - Math.floor(owed / tickRateHz));
        points = { held, owed: owed % tickRateHz };
      }
      const stride = vec2.scale(angle.direction(heading), divInt(speed, tickRateHz));
      return { transform: { position: vec2.add(transform.position, stride), heading }, points };
    },
  };
}
