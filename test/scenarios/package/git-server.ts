// Serves repositories over HTTPS on the lab's loopback, since `pulumi package add` takes no other kind of git URL.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { git } from "../../lab/artifacts/server/git";
import { run } from "../support/run";

/** Gives the URL of `root`, and has Go's programs trust it. */
export async function serveGit(root: string): Promise<string> {
  const [key, cert] = ["git.key", "git.crt"].map((name) => join(process.env.TMPDIR ?? "", name));
  const subject = ["-subj", "/CN=git", "-addext", "subjectAltName=IP:127.0.0.1"];
  await run("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", ...subject, "-keyout", key, "-out", cert]);
  process.env.SSL_CERT_FILE = cert;
  const answer = git(root, "");
  const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (request, response) => {
    const { pathname, searchParams: query } = new URL(`https://host${request.url}`);
    void answer({ request, response, path: pathname.slice(1), query });
  });
  await once(server.listen(443, "127.0.0.1").unref(), "listening");
  return `https://${(server.address() as AddressInfo).address}`;
}
