const RETRY_DELAY_FIRST_MS = 200;
const RETRY_DELAY_MAX_MS = 4000;
/** A connection that has lasted this long is no longer one of a run of failures. */
const PROVEN_MS = 2000;

/** When to try again, and when to give up. */
export class Backoff {
  #failures = 0;
  #failingSinceMs = 0;
  /** @type {number | null} */
  #joinedAtMs = null;

  /** @param {number} nowMs */
  joined(nowMs) {
    this.#joinedAtMs = nowMs;
  }

  /**
   * Time for which the program stood still was not spent trying.
   * @param {number} pauseMs
   */
  paused(pauseMs) {
    this.#failingSinceMs += pauseMs;
  }

  /**
   * The wait before the next try, or null once it has tried for long enough.
   * @param {number} nowMs
   * @param {{reconnectForMs: number, random: () => number}} options
   */
  failed(nowMs, { reconnectForMs, random }) {
    if (nowMs - (this.#joinedAtMs ?? nowMs) >= PROVEN_MS) this.#failures = 0;
    if (this.#failures === 0) this.#failingSinceMs = nowMs;
    this.#joinedAtMs = null;
    if (nowMs - this.#failingSinceMs >= reconnectForMs) return null;
    // The spread keeps a host's players from all coming back in one instant.
    const longestMs = Math.min(RETRY_DELAY_FIRST_MS * 2 ** this.#failures++, RETRY_DELAY_MAX_MS);
    return (longestMs * (1 + random())) / 2;
  }
}
