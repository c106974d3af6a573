import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { gunzipSync } from "node:zlib";
import { parse } from "yaml";
import { softwareOf, userData } from "../../components/model/kubeadm/cloud-init";
import { specOf } from "./support/settings";
import { sshKeyPair } from "./support/ssh";

describe("user data", () => {
  const [host, login] = [sshKeyPair(), sshKeyPair()];
  const keys = { hostPrivate: host.private, hostPublic: `${host.public}\n`, login: `${login.public}\n` };
  const text = userData(softwareOf(specOf()), "control-plane", keys);
  const config = parse(text, { version: "1.1" });
  const script = gunzipSync(Buffer.from(config.write_files[0].content, "base64")).toString();

  it("is a cloud-config within a third of EC2's 16 KB", () => {
    assert.match(text, /^#cloud-config\n/);
    assert.ok(Buffer.byteLength(text) < (16 * 1024) / 3, `${Buffer.byteLength(text)} bytes`);
  });

  it("sets the host key, and allows logins by the stack's key alone", () => {
    assert.deepEqual(config.ssh_keys, { ed25519_private: host.private, ed25519_public: host.public });
    assert.deepEqual(config.ssh_authorized_keys, [login.public]);
    assert.equal(config.ssh_pwauth, false);
  });

  it("carries install.sh as bash reads it, and runs it", () => {
    const [{ path, encoding }] = config.write_files;
    const parsed = (source: string) =>
      execFileSync("bash", { input: `f() {\n${source}}\ndeclare -f f`, encoding: "utf8" });
    assert.equal(encoding, "gz+b64");
    assert.match(parsed(script), /kubeadm config images pull/);
    assert.equal(parsed(script), parsed(readFileSync(join(__dirname, "../../scripts/node/install.sh"), "utf8")));
    assert.deepEqual(config.runcmd, [["bash", path, "control-plane", "1.36.4", "https://pkgs.k8s.io", ""]]);
  });

  it("runs cloud-init's modules again at each boot, until install.sh has left its marker", () => {
    const [, marker] = /^marker=(.+)$/m.exec(script);
    assert.equal(config.bootcmd[0][2], `test -e ${marker} || rm -f /var/lib/cloud/instance/sem/config_*`);
  });

  it("names mirrors with no slash at the end", () => {
    const mirrors = { packages: "http://a.example/k8s/", images: "http://b.example//" };
    const { packages, images } = softwareOf(specOf({ mirrors }));
    assert.deepEqual([packages, images], ["http://a.example/k8s", "http://b.example"]);
  });
});
