import assert from "node:assert";
import { test } from "node:test";
import { reaches } from "../src/rules.js";

test("a lantern is reached from close by", () => {
  assert.ok(reaches(190, 200));
  assert.ok(!reaches(100, 200));
});
