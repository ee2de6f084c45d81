import { fixed, isSame } from "../client/index.js";
import { byId, render } from "./dom.js";
import { clockText } from "./hud.js";

/** @import { Client } from "../client/index.js" */

const seek = byId("seek", HTMLInputElement);
const speed = byId("speed", HTMLSelectElement);
const follow = byId("follow", HTMLSelectElement);

/** The controls of a replay. */
export class ReplayBar {
  /** @type {Client | undefined} */
  #client;
  #isDragging = false;

  constructor() {
    /** @type {Client["controlReplay"]} */
    const control = (change) => this.#client?.controlReplay(change);
    byId("pause").onclick = () => control({ pause: !this.#client?.replay?.paused });
    speed.onchange = () => control({ speed: fixed.of(Number(speed.value)) });
    follow.onchange = () => control({ follow: JSON.parse(follow.value) });
    // A seek may simulate many ticks, so it waits for the drag to end.
    seek.oninput = () => (this.#isDragging = true);
    seek.onchange = () => {
      this.#isDragging = false;
      control({ seek: seek.valueAsNumber });
    };
  }

  /** @param {Client} client */
  show(client) {
    const { replay, welcome, isJoined } = (this.#client = client);
    byId("replay").hidden = !replay || !isJoined;
    if (!replay || !welcome) return;
    Object.assign(seek, { min: replay.first_tick, max: replay.last_tick });
    if (!this.#isDragging) seek.valueAsNumber = replay.tick;
    const time = (/** @type {number} */ tick) => clockText(tick / welcome.tick_rate_hz);
    render(byId("position"), `${time(seek.valueAsNumber)} / ${time(replay.last_tick)}`);
    render(byId("pause"), replay.paused ? "Play" : "Pause");
    speed.value = String(replay.speed / fixed.ONE);

    const choices = [{ id: null, name: "Overview" }, ...replay.players];
    render(follow, choices, () =>
      choices.map(({ id, name }) => new Option(name || "Guest", JSON.stringify(id))),
    );
    follow.selectedIndex = 1 + replay.players.findIndex(({ id }) => isSame(id, replay.follow));
  }
}
