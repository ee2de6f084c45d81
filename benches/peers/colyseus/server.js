// Serves the crowd profile from one Colyseus room.

import { parseArgs } from "node:util";
import { Room, defineRoom, defineServer, matchMaker } from "@colyseus/core";
import { Encoder } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { Grid } from "./grid.js";
import { numberOption } from "./options.js";
import { Crowd, Steer } from "./state.js";
import { ENTER_RADIUS, Walker } from "./walker.js";

/** @import { Client } from "@colyseus/core" */

const TICK_HZ = 60;
const SNAPSHOT_HZ = 20;

const { values } = parseArgs({
  options: { port: { type: "string", default: "0" }, field: { type: "string", default: "200" } },
});
const port = numberOption("port", values.port, 0, 65535);
const field = numberOption("field", values.field, 1, 1023);

// The patches of all views are encoded into one buffer, which would otherwise grow with a warning.
Encoder.BUFFER_SIZE = 2 * 1024 * 1024;

/** Counts ticks and prints a report once a second. */
class TickLog {
  started = performance.now();
  lastTick = this.started;
  lastReport = this.started;
  ticks = 0;
  gapMsMax = 0;

  tick() {
    const now = performance.now();
    this.ticks++;
    this.gapMsMax = Math.max(this.gapMsMax, now - this.lastTick);
    this.lastTick = now;
    if (now - this.lastReport >= 1000) {
      const seconds = (now - this.started) / 1000;
      console.log(JSON.stringify({ seconds, ticks: this.ticks, tick_gap_ms_max: this.gapMsMax }));
      this.lastReport = now;
      this.gapMsMax = 0;
    }
  }
}

class CrowdRoom extends Room {
  state = new Crowd();
  inputs = this.defineInput(Steer);
  patchRate = 1000 / SNAPSHOT_HZ;
  autoDispose = false;
  /** @type {Map<string, Walker>} */
  walkers = new Map();
  /** @type {Grid<Walker>} */
  grid = new Grid(field, ENTER_RADIUS);

  onCreate() {
    const log = new TickLog();
    this.setFixedTimestep(({ dt }) => {
      log.tick();
      this.walkers.forEach((walker, sessionId) => {
        for (const axes of this.inputs.get(sessionId)) walker.steer(axes);
        walker.walk(dt);
      });
    }, TICK_HZ);
  }

  /** @param {Client} client */
  onJoin(client) {
    const walker = new Walker(field);
    client.view = walker.view;
    this.walkers.set(client.sessionId, walker);
    this.state.poses.set(client.sessionId, walker.pose);
  }

  /** @param {Client} client */
  onLeave({ sessionId }) {
    const leaver = /** @type {Walker} */ (this.walkers.get(sessionId));
    this.walkers.delete(sessionId);
    this.state.poses.delete(sessionId);
    for (const walker of this.walkers.values()) walker.inView.delete(leaver);
  }

  onBeforePatch() {
    this.grid.refill(this.walkers.values());
    for (const walker of this.walkers.values()) walker.publish();
    for (const walker of this.walkers.values()) walker.look(this.grid);
  }
}

const transport = new WebSocketTransport();
const server = defineServer({ transport, rooms: { crowd: defineRoom(CrowdRoom) }, greet: false });
await server.listen(port, "127.0.0.1");
await matchMaker.createRoom("crowd", {});

const address = /** @type {import("node:net").AddressInfo} */ (transport.server?.address());
console.log(`listening on ${address.address}:${address.port}`);
process.stdin.on("end", () => process.exit()).resume();
