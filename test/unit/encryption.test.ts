import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { encryptionKey } from "../../components/model/kubeadm/keyring";

const seed = "-----BEGIN SEED-----\nAAAA\nBBBB\n-----END SEED-----\n";

describe("the key that encrypts Secrets", () => {
  it("is derived as it always was: any other could not read the stored ones", () => {
    // HKDF-SHA256, worked out with Python's hmac.
    assert.equal(encryptionKey(seed), "6rNOy9n7tlqKwcm8eLI2JoHUwrP7iAvaSvPnE61LlxY=");
  });

  it("depends on the seed, and not on how its lines are broken", () => {
    assert.notEqual(encryptionKey(seed.replace("B\n", "C\n")), encryptionKey(seed));
    assert.equal(encryptionKey(seed.replace("A\nB", "AB").replaceAll("\n", "\r\n")), encryptionKey(seed));
  });
});
