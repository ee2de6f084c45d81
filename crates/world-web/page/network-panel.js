import { byId, element, render } from "./dom.js";
import { laggedSocket } from "./lagged-socket.js";

/** @import { Client } from "../client/index.js" */

const input = (/** @type {string} */ id) => byId(id, HTMLInputElement);

/** Makes the link worse on purpose, and shows what the client makes of it. */
export class NetworkPanel {
  #before = { atMs: 0, bytesDown: 0, bytesUp: 0, frames: 0 };
  #frames = 0;

  /** Half of the latency and of the jitter falls on each direction. */
  WebSocket = laggedSocket(
    () => (input("latency").valueAsNumber + Math.random() * input("jitter").valueAsNumber) / 2,
  );

  /** @param {() => void} onSwitch */
  constructor(onSwitch) {
    for (const id of ["prediction", "interpolation"])
      input(id).addEventListener("change", onSwitch);
  }

  /** @param {"prediction" | "interpolation" | "ghost"} name */
  isOn(name) {
    return input(name).checked;
  }

  /**
   * Call it once a frame.
   * @param {Client["stats"]} stats
   * @param {number} nowMs
   */
  show({ roundTripMs, corrections, lateInputs, bytesDown, bytesUp }, nowMs) {
    for (const id of ["latency", "jitter"]) render(byId(`${id}-shown`), `${input(id).value} ms`);
    const [before, frames] = [this.#before, ++this.#frames];
    if (nowMs - before.atMs < 1000) return;
    this.#before = { atMs: nowMs, bytesDown, bytesUp, frames };

    // A new connection counts from zero again.
    const rate = (/** @type {number} */ count) =>
      (Math.max(0, count) * 1000) / (nowMs - before.atMs);
    const roundTrip = roundTripMs === null ? "–" : `${Math.round(roundTripMs)} ms`;
    const figures = {
      "Round trip": roundTrip,
      Corrections: `${corrections}`,
      "Late inputs": `${lateInputs}`,
      Down: `${(rate(bytesDown - before.bytesDown) / 1000).toFixed(1)} kB/s`,
      Up: `${(rate(bytesUp - before.bytesUp) / 1000).toFixed(1)} kB/s`,
      Frames: `${Math.round(rate(frames - before.frames))} a second`,
    };
    render(byId("ping"), roundTrip);
    render(byId("figures"), Object.entries(figures), (rows) =>
      rows.flatMap(([name, value]) => [element("dt", name), element("dd", value)]),
    );
  }
}
