import { ProtocolError, Reader } from "./bytes.js";
import { fromSteps, readPacked } from "./shapes.js";

/** @import { Component } from "./messages.js" */
/** @import { Key, Shape } from "./shapes.js" */
/**
 * An entity as of one snapshot. It never changes: news makes another.
 * @typedef {object} Seen
 * @property {Key} entity
 * @property {boolean} own Whether the viewer owns it.
 * @property {Record<string, any>} values Its components, by name.
 * @property {number[] | null} pose Its x and y in steps, and its heading, for deltas to add to.
 */

const [REMOVE, ENTER, UPDATE, STEP] = [0x20, 0x40, 0x50, 0x80];
const [OWN, PLACED, COMPONENTS] = [1, 2, 8];
const [SET, CHANGE, UNSET] = [1, 2, 3];

/**
 * Runs a delta's instructions.
 * @param {Component[]} components
 * @param {readonly Seen[]} base It is left as it is.
 * @param {Uint8Array} delta
 * @throws {ProtocolError}
 */
export function applyDelta(components, base, delta) {
  const reader = new Reader(delta);
  /** @type {Seen[]} */
  const result = [];
  let cursor = 0;
  const next = () => {
    if (cursor === base.length) throw new ProtocolError("a delta runs past its base");
    return base[cursor++];
  };

  /** @type {(old: Seen, change: number[], withComponents: number) => void} */
  const update = (old, [x, y, heading], withComponents) => {
    const pose = old.pose && [
      (old.pose[0] + x) | 0,
      (old.pose[1] + y) | 0,
      (old.pose[2] + heading) & 0xffff,
    ];
    const values = { ...old.values };
    if (pose) {
      const bits = precision(components[0], old.own);
      const position = { x: fromSteps(pose[0], bits), y: fromSteps(pose[1], bits) };
      values.transform = { position, heading: pose[2] };
    }
    if (withComponents) readComponents(components, old.own, reader, values);
    result.push({ entity: old.entity, own: old.own, values, pose });
  };

  while (reader.remaining > 0) {
    const first = reader.byte();
    if (first >= STEP) {
      update(next(), [first - STEP - 64, reader.byte() - 128, 0], 0);
    } else if (first < ENTER) {
      for (let count = first & 31 || reader.varint(); count > 0; count--) {
        const passed = next();
        if (!(first & REMOVE)) result.push(passed);
      }
    } else if ((first & 0xf0) === UPDATE) {
      const change = [1, 2, 4].map((flag) => (first & flag ? reader.signed() : 0));
      update(next(), change, first & COMPONENTS);
    } else if ((first & ~(OWN | PLACED | COMPONENTS)) === ENTER) {
      const entity = { index: reader.varint(), generation: reader.varint() };
      while (base[cursor]?.entity.index < entity.index) result.push(next());
      if (base[cursor]?.entity.index === entity.index) cursor++;
      if (result[result.length - 1]?.entity.index >= entity.index) {
        throw new ProtocolError("a delta's entities are out of order");
      }
      const pose = first & PLACED ? [reader.signed(), reader.signed(), reader.varint()] : null;
      update({ entity, own: !!(first & OWN), values: {}, pose }, [0, 0, 0], first & COMPONENTS);
    } else {
      throw new ProtocolError(`there is no instruction ${first}`);
    }
  }
  return result.concat(base.slice(cursor));
}

/** @type {(component: Component, own: boolean) => number} */
const precision = (component, own) => (own && component.predicted ? 16 : component.fraction_bits);

/**
 * @param {Component[]} components
 * @param {boolean} own
 * @param {Reader} reader
 * @param {Record<string, any>} values
 */
function readComponents(components, own, reader, values) {
  for (let number; (number = reader.varint()) !== 0;) {
    const [component, action] = [number >= 4 && components[Math.floor(number / 4)], number % 4];
    if (!component) throw new ProtocolError("a delta names no component of this game");
    const { name, shape } = component;
    const bits = precision(component, own);
    if (action === SET) {
      values[name] = readFields(shape, undefined, reader, bits, () => true);
    } else if (action === CHANGE && Object.hasOwn(values, name)) {
      const mask = reader.take(Math.ceil(fieldCount(shape) / 8));
      let field = 0;
      const isSent = () => !!(mask[field >> 3] & (1 << (field++ & 7)));
      values[name] = readFields(shape, values[name], reader, bits, isSent);
    } else if (action === UNSET) {
      delete values[name];
    } else {
      throw new ProtocolError(`a delta cannot apply to ${name}`);
    }
  }
}

/** @type {(shape: Shape) => number} */
const fieldCount = (shape) =>
  typeof shape === "object" && "struct" in shape
    ? shape.struct.reduce((sum, field) => sum + fieldCount(field.shape), 0)
    : 1;

/**
 * @param {Shape} shape
 * @param {any} old
 * @param {Reader} reader
 * @param {number} bits
 * @param {() => boolean} isSent Asked once for each field, in order.
 * @returns {any}
 */
function readFields(shape, old, reader, bits, isSent) {
  if (typeof shape === "object" && "struct" in shape) {
    const fields = shape.struct.map(({ name, shape }) => [
      name,
      readFields(shape, old?.[name], reader, bits, isSent),
    ]);
    return Object.fromEntries(fields);
  }
  if (!isSent()) return old;
  if (typeof shape === "string" || !("trail" in shape)) return readPacked(shape, reader, bits);

  const [first, kept] = [reader.wideVarint(false), reader.varint()];
  const skipped = old ? Number(BigInt(first) - BigInt(old.first)) : -1;
  const items = skipped >= 0 ? old.items.slice(skipped, skipped + kept) : [];
  if (items.length !== kept) throw new ProtocolError("a trail keeps items that were never sent");
  const registers = [0, 0, 0, 0];
  for (let added = reader.count(); added > 0; added--) {
    items.push(readPacked(shape.trail, reader, bits, registers));
  }
  return { first, items };
}
