import { bearing, between, distance, pointOf } from "../geometry.js";
import { easing } from "../stage.js";

/** @import { Key } from "../../client/index.js" */
/** @import { Point } from "../geometry.js" */
/** @typedef {{player: Key, points: number, goal: Point, path: Point[], heading: number}} Blip */

/** A head that has moved further than this since the last overview belongs to a new snake. */
const RESPAWN_DISTANCE = 10;
const PATH_POINTS_MAX = 200;

/** The arena's overview comes twice a second. This glides between, and remembers the way. */
export class Overview {
  /** @type {Map<number, Blip>} */
  #blips = new Map();

  get blips() {
    return [...this.#blips.values()];
  }

  /**
   * @param {{player: Key, position: Point, points: number}[]} snakes
   * @param {number} elapsedMs
   */
  update(snakes, elapsedMs) {
    const blips = snakes.map(({ player, position, points }) => {
      const [known, place] = [this.#blips.get(player.index), pointOf(position)];
      if (!known || distance(known.goal, place) > RESPAWN_DISTANCE) {
        return { player, points, goal: place, path: [place, place], heading: 0 };
      }
      // Easing twice over turns the overview's jumps into an even pace.
      const goal = between(known.goal, place, easing(elapsedMs, 300));
      const head = between(known.path[0], goal, easing(elapsedMs, 300));
      const body = known.path.slice(distance(head, known.path[1]) > 0.8 ? 0 : 1, PATH_POINTS_MAX);
      return { player, points, goal, path: [head, ...body], heading: bearing(head, goal) };
    });
    this.#blips = new Map(blips.map((blip) => [blip.player.index, blip]));
  }
}
