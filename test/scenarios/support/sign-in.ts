// Signs in to the cluster as an instance would, with a session that the lab's STS gives to anyone.
import { AwsV4Signer } from "aws4fetch";
import { scalingTag } from "../../../components/model/scaling-names";
import { aws, texts } from "./account";
import { attempt, run } from "./run";
import { outputs, scratchFile } from "./stack";

export async function tokenFor(RoleArn: string, RoleSessionName: string, clusterId = "kubeadm-aws/lab/cluster") {
  const session = await aws("sts", "AssumeRole", { RoleArn, RoleSessionName });
  const [[accessKeyId], [secretAccessKey], [sessionToken]] = ["AccessKeyId", "SecretAccessKey", "SessionToken"].map(
    (name) => texts(session, name),
  );
  const { url } = await new AwsV4Signer({
    ...{ accessKeyId, secretAccessKey, sessionToken, signQuery: true },
    url: "https://sts.us-east-1.amazonaws.com/?Action=GetCallerIdentity&Version=2011-06-15&X-Amz-Expires=60",
    headers: { "x-k8s-aws-id": scalingTag(clusterId) },
  }).sign();
  return `k8s-aws-v1.${Buffer.from(url.href).toString("base64url")}`;
}

/** What kubectl says with that token and nothing else. */
export async function asBearer(token: string, args: string[], input?: string): Promise<string> {
  const { apiEndpoint, caCertificate } = await outputs();
  const server = [`--server=${apiEndpoint}`, `--certificate-authority=${scratchFile("ca.crt", caCertificate)}`];
  return (await attempt("kubectl", ["--kubeconfig=/dev/null", ...server, `--token=${token}`, ...args], { input }))
    .output;
}

/** A kubelet's request for its client certificate. */
export async function certificateRequest(node: string) {
  const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "/dev/null"];
  const pem = await run("openssl", ["req", "-new", ...key, "-subj", `/O=system:nodes/CN=system:node:${node}`]);
  const usages = ["digital signature", "client auth"];
  return {
    apiVersion: "certificates.k8s.io/v1",
    kind: "CertificateSigningRequest",
    metadata: { name: node },
    spec: { request: btoa(pem), signerName: "kubernetes.io/kube-apiserver-client-kubelet", usages },
  };
}
