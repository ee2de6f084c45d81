import assert from "node:assert/strict";
import { test } from "node:test";

import { Reader, Writer } from "../../client/wire/bytes.js";
import { readCanonical, writeCanonical } from "../../client/wire/shapes.js";

const struct = (fields) => ({
  struct: Object.entries(fields).map(([name, shape]) => ({ name, shape })),
});
const ORDER = struct({
  urgent: "bool",
  amount: "u8",
  balance: "i64",
  to: "entity",
  note: "text",
  kind: { enum: ["buy", "sell"] },
  limit: { option: "fixed" },
  route: { trail: "angle" },
});

function written(value) {
  const writer = new Writer();
  writeCanonical({ name: "order", shape: ORDER }, value, writer);
  return writer.finish();
}

test("a value has its canonical bytes, and reads back from them", () => {
  const order = {
    urgent: true,
    amount: 255,
    balance: -(2n ** 63n),
    to: { index: 1, generation: 2 },
    note: "é",
    kind: "sell",
    limit: -1,
    route: { first: 3, items: [0x1234] },
  };
  const hex = "01 ff 0000000000000080 0100000002000000 02c3a9 01 01ffffffff 0300000000000000013412";
  assert.equal(Buffer.from(written(order)).toString("hex"), hex.replaceAll(" ", ""));
  assert.deepEqual(readCanonical(ORDER, new Reader(written(order))), order);
});

test("what a value leaves out is neutral", () => {
  assert.deepEqual(written({}), new Uint8Array(30));
});

test("a value that does not fit is refused by its field's name", () => {
  for (const [value, message] of [
    [{ amount: 256 }, "order.amount must be an integer that fits u8, not 256"],
    [{ limit: 0.5 }, "order.limit must be an integer that fits fixed, not 0.5"],
    [{ kind: "lend" }, "order.kind must be one of buy, sell, not lend"],
    [{ urgent: 1 }, "order.urgent must be true or false, not 1"],
    [{ amuont: 1 }, 'order has no field "amuont"'],
    [7, "order must be an object, not 7"],
  ]) {
    assert.throws(() => written(value), { name: "TypeError", message });
  }
});
