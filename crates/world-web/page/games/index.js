import { announce } from "../hud.js";
import { presentArena } from "./arena.js";
import { presentCombat } from "./combat.js";
import { presentAny } from "./generic.js";
import { presentWalk } from "./walk.js";

/** @import { Client, Connection, Placed, Predictor, Shown, View, Welcome } from "../../client/index.js" */
/** @import { Controls } from "../controls.js" */
/** @import { Binding, Overlay } from "../hud.js" */
/** @import { Sparks } from "../sparks.js" */
/** @import { Stage } from "../stage.js" */
/**
 * @typedef {{stage: Stage, minimap: Stage, controls: Controls, sparks: Sparks,
 *   connection: Connection, welcome: Welcome}} Tools
 * @typedef {{shown: Shown, view: View, nowMs: number, elapsedMs: number}} Frame
 */
/**
 * How one game looks and is played.
 * @typedef {object} Presenter
 * @property {string} blurb
 * @property {Binding[]} bindings
 * @property {Predictor<any>} [predictor]
 * @property {(client: Client, avatar: Placed | undefined) => void} act Turns controls into input.
 * @property {(frame: Frame) => Overlay} draw
 * @property {(frame: Frame) => void} [drawMinimap]
 * @property {(event: {name: string, value: any}, view: View, shown: Shown | null) => void} [onEvent]
 */

/** By a phase of each, since a game of your own may have one of their names. */
const BUILT_IN = {
  arena_movement: presentArena,
  combat_motion: presentCombat,
  walk_movement: presentWalk,
};

/**
 * @param {Tools} tools
 * @param {boolean} isGeneric
 * @returns {Promise<Presenter>}
 */
export async function presenterFor(tools, isGeneric) {
  const { game, phases } = tools.welcome.schema;
  const found = Object.entries(BUILT_IN).find(
    ([phase]) => phase.startsWith(`${game}_`) && phases.some(({ name }) => name === phase),
  );
  try {
    if (found && !isGeneric) return await found[1](tools);
  } catch (error) {
    announce(`${game} is drawn plainly: ${/** @type {Error} */ (error).message}`);
  }
  return presentAny(tools);
}
