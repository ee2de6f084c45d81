// The built-in games, set up so that nothing but a player's own input moves them.

import { arena } from "../../client/games/arena.js";
import { combat, wallsOf } from "../../client/games/combat.js";
import { walk } from "../../client/games/walk.js";
import { angle, fixed } from "../../client/index.js";
import { Simulation } from "./simulation.js";

const MAP = ["R...........", "..##....#...", "......#.....", "..#.........", "...........B"].join(
  "\n",
);
const anyWay = (random) => ({ x: fixed.of(random() * 2 - 1), y: fixed.of(random() * 2 - 1) });

export const GAMES = {
  walk: {
    predictor: walk,
    act: (client, random) => client.hold("stick", anyWay(random)),
  },
  arena: {
    // One pickup pays for boost throughout.
    settings: {
      resources: {
        points: { int: 1000 },
        density: { fixed: fixed.of(0.02) },
        radius: { fixed: fixed.of(2) },
      },
    },
    predictor: arena,
    isReady: ({ view }) => view.avatar?.values.points.held > 0,
    act(client, random) {
      const { position, heading } = client.view.avatar.values.transform;
      const homeward = angle.turnsTo(heading, angle.of(position) + 0x8000) > 0 ? "left" : "right";
      const any = ["left", "right", "straight"][Math.floor(random() * 3)];
      const isFarOut = Math.hypot(position.x, position.y) > fixed.of(60);
      client.hold("steer", { turn: isFarOut ? homeward : any, boost: random() < 0.3 });
    },
  },
  combat: {
    settings: { fighters: { ammo: { int: 5000 }, ammo_max: { int: 5000 } } },
    assets: { map: MAP },
    predictor: (welcome) => combat(welcome, wallsOf(Buffer.from(MAP))),
    act(client, random) {
      const aim = Math.floor(random() * 65536);
      client.hold("controls", { walk: anyWay(random), aim });
      client.command("fire", { weapon: "blaster", aim });
    },
  },
};

/** A game with one predicting player in it, who stands by until `play` is called. */
export async function startGame(test, game, link = {}, setup = {}) {
  const { settings, assets, predictor, act, isReady = () => true } = GAMES[game];
  const simulation = await Simulation.start(test, { game, settings, assets, ...setup });
  const peer = simulation.join(link);
  const { client } = peer;
  peer.onNotice = ({ type, welcome }) =>
    type === "joined" && client.predictWith(predictor(welcome));
  await simulation.until(() => client.shown()?.predicted);

  /** Changes the input several times a second, after a warm-up. */
  const play = async () => {
    peer.onFrame = () => simulation.random() < 0.05 && act(client, simulation.random);
    await simulation.until(() => isReady(client));
    await simulation.run(2000);
  };
  return { simulation, peer, client, play };
}
