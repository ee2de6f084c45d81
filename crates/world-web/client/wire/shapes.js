// A game's values, read and written by the shapes in its schema.
//
//   integers        numbers, or bigints beyond 2^53      enum     the variant's name
//   fixed           a whole number of 65,536ths          option   the value, or null
//   angle           65,536ths of a turn                  list     an array
//   entity, player  {index, generation}                  trail    {first, items}
//   bool, text      as you would expect                  struct   an object

import { saturate } from "../math/fixed.js";
import { ProtocolError } from "./bytes.js";

/** @import { Reader, Writer } from "./bytes.js" */
/** @typedef {{index: number, generation: number}} Key An entity or a player. */
/** @typedef {{name: string, shape: Shape}} Named */
/** @typedef {keyof typeof INTEGERS} Integer */
/**
 * @typedef {Integer | "bool" | "text" | "entity" | "player" | {enum: string[]} | {option: Shape}
 *   | {list: Shape} | {trail: Shape} | {struct: Named[]}} Shape
 */

const INTEGERS = {
  u8: { bits: 8, signed: false },
  u16: { bits: 16, signed: false },
  u32: { bits: 32, signed: false },
  u64: { bits: 64, signed: false },
  i32: { bits: 32, signed: true },
  i64: { bits: 64, signed: true },
  fixed: { bits: 32, signed: true },
  angle: { bits: 16, signed: false },
};

/**
 * Whether two keys name the same entity, or the same player.
 * @param {Key | null | undefined} a
 * @param {Key | null | undefined} b
 */
export const isSame = (a, b) => !!a && !!b && a.index === b.index && a.generation === b.generation;

/**
 * The fixed-point number that is a count of steps of 2^-bits.
 * @param {number} steps
 * @param {number} bits
 */
export const fromSteps = (steps, bits) => saturate(steps * 2 ** (16 - bits));

/**
 * Reads a value's canonical bytes.
 * @param {Shape} shape
 * @param {Reader} reader
 */
export const readCanonical = (shape, reader) =>
  read(shape, reader, (kind) => reader.integer(INTEGERS[kind].bits, INTEGERS[kind].signed));

/**
 * Reads a value's packed bytes.
 * @param {Shape} shape
 * @param {Reader} reader
 * @param {number} bits The binary places of its fixed-point numbers.
 * @param {number[]} registers What the first of those are differences from. They are updated.
 */
export function readPacked(shape, reader, bits, registers = []) {
  let register = 0;
  return read(shape, reader, (kind) => {
    const { bits: width, signed } = INTEGERS[kind];
    if (width === 8) return reader.byte();
    if (width === 64) return reader.wideVarint(signed);
    const number = signed ? reader.signed() : reader.varint();
    if (kind !== "fixed") return number;
    if (register === registers.length) return fromSteps(number, bits);
    registers[register] = (registers[register] + number) | 0;
    return fromSteps(registers[register++], bits);
  });
}

/**
 * The two forms differ only in their integers.
 * @param {Shape} shape
 * @param {Reader} reader
 * @param {(kind: Integer) => number | bigint} integer
 * @returns {any}
 */
function read(shape, reader, integer) {
  if (shape === "bool") return reader.bool();
  if (shape === "text") return reader.text();
  if (shape === "entity" || shape === "player") {
    return { index: integer("u32"), generation: integer("u32") };
  }
  if (typeof shape === "string") return integer(shape);

  const inner = (/** @type {Shape} */ part) => read(part, reader, integer);
  if ("option" in shape) return reader.bool() ? inner(shape.option) : null;
  if ("list" in shape) return Array.from({ length: reader.count() }, () => inner(shape.list));
  if ("trail" in shape) return { first: integer("u64"), items: inner({ list: shape.trail }) };
  if ("struct" in shape) {
    return Object.fromEntries(shape.struct.map((field) => [field.name, inner(field.shape)]));
  }
  const name = shape.enum[reader.byte()];
  if (name === undefined) throw new ProtocolError("an enum has no such variant");
  return name;
}

/**
 * Writes a value's canonical bytes. What it leaves out is zero, false, empty or the first variant,
 * so a client goes on working when its game gains a field.
 * @param {Named} named The shape, and what to call the value in an error.
 * @param {any} value
 * @param {Writer} writer
 * @throws {TypeError} If the value does not fit the shape.
 */
export function writeCanonical({ name, shape }, value, writer) {
  /** @type {(holds: boolean, wanted: string) => void} */
  const require = (holds, wanted) => {
    if (!holds) throw new TypeError(`${name} must be ${wanted}, not ${String(value)}`);
  };
  /** @type {(fields: Named[]) => void} */
  const writeFields = (fields) => {
    require(typeof (value ??= {}) === "object", "an object");
    const unknown = Object.keys(value).find((key) => !fields.some((field) => field.name === key));
    if (unknown !== undefined) throw new TypeError(`${name} has no field "${unknown}"`);
    for (const field of fields) {
      writeCanonical({ ...field, name: `${name}.${field.name}` }, value[field.name], writer);
    }
  };

  if (shape === "bool") {
    require(typeof (value ??= false) === "boolean", "true or false");
    writer.byte(value);
  } else if (shape === "text") {
    require(typeof (value ??= "") === "string", "a string");
    writer.text(value);
  } else if (shape === "entity" || shape === "player") {
    writeFields(["index", "generation"].map((name) => ({ name, shape: "u32" })));
  } else if (typeof shape === "string") {
    const { bits, signed } = INTEGERS[shape];
    const whole = Number.isSafeInteger((value ??= 0)) || typeof value === "bigint";
    const wrap = signed ? BigInt.asIntN : BigInt.asUintN;
    require(whole && wrap(bits, BigInt(value)) === BigInt(value), `an integer that fits ${shape}`);
    writer.integer(bits, value);
  } else if ("enum" in shape) {
    require(shape.enum.includes((value ??= shape.enum[0])), `one of ${shape.enum.join(", ")}`);
    writer.byte(shape.enum.indexOf(value));
  } else if ("option" in shape) {
    writer.byte((value ??= null) !== null);
    if (value !== null) writeCanonical({ name, shape: shape.option }, value, writer);
  } else if ("list" in shape) {
    require(Array.isArray((value ??= [])), "an array");
    writer.varint(value.length);
    for (const item of value)
      writeCanonical({ name: `${name}[]`, shape: shape.list }, item, writer);
  } else if ("trail" in shape) {
    writeFields([
      { name: "first", shape: "u64" },
      { name: "items", shape: { list: shape.trail } },
    ]);
  } else {
    writeFields(shape.struct);
  }
}
