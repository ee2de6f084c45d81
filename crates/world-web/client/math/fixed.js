// The host's 16.16 fixed-point numbers, bit for bit. Each is a whole number of 65,536ths.
// Results saturate, and products and quotients round toward zero.

/** The number 1. */
export const ONE = 65536;

/** @type {(raw: number | bigint) => number} The nearest number that fits 32 bits. */
export const saturate = (raw) => Math.max(-(2 ** 31), Math.min(2 ** 31 - 1, Number(raw))) | 0;

/** @type {(number: number) => number} The nearest to an ordinary number. Never use it in rules. */
export const of = (number) => saturate(Math.round(number * ONE));

/** @type {(a: number, b: number) => number} */
export const add = (a, b) => saturate(a + b);

/** @type {(a: number, b: number) => number} */
export const sub = (a, b) => saturate(a - b);

/** @type {(a: number) => number} */
export const neg = (a) => saturate(-a);

/** @type {(a: number) => number} */
export const abs = (a) => saturate(Math.abs(a));

/**
 * `a * factor / divisor`, rounded once. Dividing by zero gives the limit with the dividend's sign.
 * @type {(a: number, factor: number, divisor: number) => number}
 */
export const mulDiv = (a, factor, divisor) =>
  saturate(divisor === 0 ? a * factor * 2 ** 32 : (BigInt(a) * BigInt(factor)) / BigInt(divisor));

/** @type {(a: number, b: number) => number} */
export const mul = (a, b) => mulDiv(a, b, ONE);

/** @type {(a: number, b: number) => number} */
export const div = (a, b) => mulDiv(a, ONE, b);

/** @type {(a: number, whole: number) => number} */
export const mulInt = (a, whole) => mulDiv(a, whole, 1);

/** @type {(a: number, whole: number) => number} */
export const divInt = (a, whole) => mulDiv(a, 1, whole);

/** @type {(a: number) => number} The largest whole number that is not above `a`. */
export const floor = (a) => a >> 16;

/** @type {(a: number) => number} The smallest whole number that is not below `a`. */
export const ceil = (a) => Math.ceil(a / ONE) | 0;

/** @type {(a: number) => number} The nearest whole number; halves go up. */
export const round = (a) => Math.round(a / ONE) | 0;

/** @type {(a: number) => number} Rounded down, and 0 for a negative number. */
export const sqrt = (a) => wideSqrt(BigInt(Math.max(a, 0) * ONE));

/** @type {(from: number, to: number, share: number) => number} */
export const lerp = (from, to, share) =>
  saturate(BigInt(from) + (BigInt(to - from) * BigInt(share)) / BigInt(ONE));

/**
 * The square root of a 64-bit integer, rounded down.
 * @param {bigint} square
 */
export function wideSqrt(square) {
  // A double's root is off by one at most.
  let root = BigInt(Math.floor(Math.sqrt(Number(square)))) + 1n;
  while (root * root > square) root--;
  return saturate(root);
}
