import { direction } from "../math/angle.js";
import { divInt } from "../math/fixed.js";
import { Tiles } from "../math/tiles.js";
import * as vec2 from "../math/vec2.js";
import { rulesOf } from "../wire/messages.js";
import { stride } from "./walk.js";

/** @import { Predictor, Rules, State } from "../prediction.js" */
/**
 * @typedef {{ammo: number, cooldown_ticks: number}} Gun
 * @typedef {{sequence: number, position: vec2.Vec2, stride: vec2.Vec2, ticks_left: number}} Shot
 *   A blaster shot, named by the command that fired it.
 * @typedef {State & {gun: Gun, shots: Shot[]}} Fighter
 */

/**
 * The walls of the `map` asset.
 * @param {Uint8Array} map
 */
export function wallsOf(map) {
  const lines = new TextDecoder().decode(map).trimEnd().split("\n");
  return new Tiles(lines.map((line) => [...line.trimEnd()].map((tile) => tile === "#")));
}

/**
 * A gun after one shot, or null if it cannot fire.
 * @param {Record<string, number>} weapons The game's `weapons` table.
 * @param {Gun} gun
 * @param {string} weapon
 * @returns {Gun | null}
 */
export function fire(weapons, gun, weapon) {
  const ammo = gun.ammo - weapons[`${weapon}_ammo`];
  const cooldown_ticks = weapons[`${weapon}_cooldown_ticks`];
  return gun.cooldown_ticks === 0 && ammo >= 0 ? { ammo, cooldown_ticks } : null;
}

/**
 * One tick of a shot's flight. At a wall it stops, with no ticks left.
 * @param {Tiles} walls
 * @param {Shot} shot
 * @returns {Shot}
 */
function fly(walls, shot) {
  const goal = vec2.add(shot.position, shot.stride);
  const share = walls.cast(shot.position, goal);
  return share === null
    ? { ...shot, position: goal, ticks_left: shot.ticks_left - 1 }
    : { ...shot, position: vec2.lerp(shot.position, goal, share), ticks_left: 0 };
}

/**
 * Predicts a fighter, their gun and their blaster shots. What those hit is the host's to say.
 * @param {Rules} welcome
 * @param {Tiles} walls
 * @returns {Predictor<Fighter>}
 */
export function combat(welcome, walls) {
  const [{ fighters, weapons }, tickRateHz] = [rulesOf(welcome), welcome.tick_rate_hz];
  return {
    start({ transform, gun }, view) {
      const own = view.each("projectile").filter((seen) => seen.own);
      const shots = own.map(({ values: { caused_by, transform, projectile } }) => ({
        sequence: caused_by,
        position: transform.position,
        ...projectile,
      }));
      return { transform, gun, shots };
    },

    step(before, { controls }, commands) {
      const motion = stride(controls.walk, fighters.speed, tickRateHz);
      const position = walls.slide(before.transform.position, fighters.radius, motion);
      const shots = before.shots.filter((shot) => shot.ticks_left).map((shot) => fly(walls, shot));
      let gun = { ...before.gun, cooldown_ticks: Math.max(0, before.gun.cooldown_ticks - 1) };
      for (const { name, value, sequence } of commands) {
        const fired = name === "fire" && fire(weapons, gun, value.weapon);
        if (!fired) continue;
        gun = fired;
        if (value.weapon === "blaster") {
          const stride = vec2.scale(
            direction(value.aim),
            divInt(weapons.blaster_speed, tickRateHz),
          );
          shots.push({ sequence, position, stride, ticks_left: weapons.blaster_flight_ticks });
        }
      }
      return { transform: { position, heading: controls.aim }, gun, shots };
    },
  };
}
