import assert from "node:assert/strict";
import { test } from "node:test";

import { angle, fixed } from "../../client/index.js";
import { startGame } from "../support/games.js";
import { Simulation } from "../support/simulation.js";

for (const snapshot_rate_hz of [15, 20]) {
  test(`others move evenly between ${snapshot_rate_hz} jittery snapshots a second`, async (t) => {
    const link = { roundTripMs: 100, jitterMs: 30 };
    const { simulation, peer, client } = await startGame(t, "walk", link, { snapshot_rate_hz });
    const other = simulation.join().client;
    await simulation.run(4000);
    other.hold("stick", { x: -Math.sign(other.shown().avatar.x) * fixed.ONE });
    await simulation.run(500);

    const strides = async () => {
      const places = [];
      peer.onFrame = () => {
        const { tick, entities } = client.shown();
        assert.ok(client.view.tick - tick <= (3 * 60) / snapshot_rate_hz);
        places.push(entities.find((one) => !one.own).x);
      };
      await simulation.run(1500);
      return places.slice(1).map((x, frame) => Math.abs(x - places[frame]) / (5 * 0.008));
    };
    assert.ok((await strides()).every((share) => Math.abs(share - 1) < 0.15));
    client.options.interpolate = false;
    assert.ok((await strides()).filter((share) => share === 0).length > 100);
  });
}

for (const enabled of [true, false]) {
  const outcome = enabled ? "hits" : "misses without lag compensation";
  test(`at 150 ms, a rifle shot at where a runner is shown ${outcome}`, async (t) => {
    const map = ["R.........B", ...Array(20).fill("...........")].join("\n");
    const settings = { lag_compensation: { enabled: { bool: enabled } } };
    const simulation = await Simulation.start(t, { game: "combat", assets: { map }, settings });
    const [shooter, runner] = [simulation.join({ roundTripMs: 150 }), simulation.join()];
    await simulation.run(3000);
    runner.client.hold("controls", { walk: { y: fixed.ONE } });
    await simulation.run(700);

    const { entities, avatar } = shooter.client.shown();
    const target = entities.find((one) => one.values.fighter && !one.own);
    const aim = angle.fromRadians(Math.atan2(target.y - avatar.y, target.x - avatar.x));
    shooter.client.command("fire", { weapon: "rifle", aim });
    await simulation.run(500);
    const events = shooter.noticesOf("event").map(({ name }) => name);
    assert.deepEqual(events, enabled ? ["hit"] : []);
  });
}
