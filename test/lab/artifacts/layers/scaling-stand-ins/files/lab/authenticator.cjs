// Stands in for `aws-iam-authenticator server`, with the same files and the same call of STS.
/* global Buffer, fetch, URL */
const { readFileSync } = require("node:fs");
const { json } = require("node:stream/consumers");

const option = (name) => process.argv.find((word) => word.startsWith(`--${name}=`)).split("=")[1];
const { clusterID, server } = JSON.parse(readFileSync(option("config"), "utf8"));
const [cert, key] = ["cert", "key"].map((name) => readFileSync(`${option("state-dir")}/${name}.pem`));

async function userOf(token) {
  const url = new URL(Buffer.from(/^k8s-aws-v1\.(.*)/.exec(token)[1], "base64url").toString());
  if (!/^sts\.[\w-]+\.amazonaws\.com$/.test(url.host)) throw new Error("not STS");
  const answer = await (await fetch(url, { headers: { "x-k8s-aws-id": clusterID } })).json();
  const [, role, session] = answer.GetCallerIdentityResponse.GetCallerIdentityResult.Arn.split("/");
  const { username, groups } = server.mapRoles.find(({ roleARN }) => roleARN.endsWith(`/${role}`));
  return { username: username.replace("{{SessionName}}", session), groups };
}

require("node:https")
  .createServer({ cert, key }, async (request, response) => {
    const user = await userOf((await json(request)).spec.token).catch(() => undefined);
    response.writeHead(user ? 200 : 403, { "content-type": "application/json" });
    response.end(JSON.stringify({ status: { authenticated: Boolean(user), user } }));
  })
  .listen(21362, "127.0.0.1");
process.argv[2] = "21363";
require("./healthy.cjs");
