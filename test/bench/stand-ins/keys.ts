// Real keys, in place of the ones that Pulumi's mocks make up.
import { mkdtempSync } from "node:fs";
import { basename } from "node:path";
import type { SshKeys } from "../../../components/model/kubeadm/cloud-init";
import type { Credentials } from "../../../components/model/step-inputs";
import { run } from "../run";
import { onDisk, onMachine, readDisk } from "./disk";

export interface Keys extends SshKeys {
  hostKeyFile: string;
  loginPrivate: string;
  /** One certificate is the CA's, the server's and the client's. */
  tls: Credentials;
}

export async function makeKeys(apiAddresses: string[]): Promise<Keys> {
  const folder = `/run/${basename(mkdtempSync(onDisk("/run/keys-")))}`;
  const read = (name: string): string => readDisk(`${folder}/${name}`);
  for (const name of ["host", "login"]) {
    await run(onMachine("ssh-keygen", "-t", "ed25519", "-N", "", "-C", "", "-f", `${folder}/${name}`));
  }
  const names = `subjectAltName=${apiAddresses.map((address) => `IP:${address}`).join()}`;
  const request = ["req", "-x509", "-newkey", "rsa:2048", "-noenc", "-subj", "/CN=api", "-addext", names];
  await run(onMachine("openssl", ...request, "-keyout", `${folder}/key`, "-out", `${folder}/cert`));
  return {
    hostKeyFile: `${folder}/host`,
    hostPrivate: read("host"),
    hostPublic: read("host.pub").trim(),
    login: read("login.pub"),
    loginPrivate: read("login"),
    tls: { ca: read("cert"), cert: read("cert"), key: read("key") },
  };
}
