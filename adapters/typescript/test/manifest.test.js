import assert from "node:assert/strict";
import { test } from "node:test";
import root from "../../../package.json" with { type: "json" };
import own from "../package.json" with { type: "json" };

test("the manifest at the repository's root offers the same package", () => {
  for (const key of ["name", "version", "license", "engines", "dependencies", "peerDependencies", "peerDependenciesMeta"]) {
    assert.deepEqual(root[key], own[key], key);
  }
  assert.partialDeepStrictEqual(own.devDependencies, root.devDependencies);
  assert.equal(JSON.stringify(root.exports), JSON.stringify(own.exports).replaceAll("./dist", "./adapters/typescript/dist"));
});
