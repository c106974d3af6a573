// Who people and pods are, and the keys that say so.
import { z } from "zod";
import { dnsName, flag, name, namespace, policyArn, policyArns, regionForm, text, whole } from "./fields";
import { effect, inPlace, replaces, restarts } from "./meta";
import { outside } from "./outside";
import { certificate } from "./pem";

const issuerUrl = text(
  /^https:\/\/[\w.-]+(:\d+)?(\/[\w.~:%+/-]*)?$/,
  "Use the issuer's https:// URL, exactly as its tokens name it, with no credentials or query.",
).meta(outside("issuer"));

const claim = text(/^\S{1,200}$/, "Use the name of one of the token's claims.");

export const oidc = z
  .strictObject({
    issuerUrl: issuerUrl.describe("Your identity provider."),
    clientId: text(/^\S{1,255}$/, "Use the id of the client that the provider has for this cluster.")
      .describe("The audience of its tokens.")
      .meta(outside("text")),
    usernameClaim: claim.default("email").describe("The claim that names the user."),
    groupsClaim: claim.default("groups").describe("The claim that lists their groups."),
    caCertificate: certificate.optional().describe("The CA of the provider's HTTPS, if the machines do not trust it."),
    adminGroups: z
      .array(
        text(
          /^(?!system:|kubeadm(-aws)?:)\P{Cc}{1,255}$/u,
          "Use a group as the tokens name it. Those that start with system:, kubeadm: or kubeadm-aws: are the cluster's own.",
        ).meta(outside("text")),
        { error: "Use a list of groups." },
      )
      .default([])
      .describe("Groups that get the role cluster-admin.")
      .meta(inPlace),
  })
  .describe("Single sign-on for people.")
  .meta(restarts);

const podRole = z
  .strictObject({
    namespace: namespace.describe("The ServiceAccount's namespace."),
    serviceAccount: name(new RegExp(`^${dnsName}$`), "Use a ServiceAccount's name.").describe(
      "Its pods get the role, with no annotation.",
    ),
    policies: policyArns.describe("The role's managed policies."),
  })
  .meta({ title: "PodRole" });

export const podIdentity = z
  .strictObject({
    enabled: flag
      .default(false)
      .describe("Gives a pod the IAM role that its ServiceAccount's annotation `eks.amazonaws.com/role-arn` names.")
      .meta(effect("A change restarts the API servers in turn, twice. Running pods keep their tokens.")),
    roles: z
      .record(
        // With the longest name of a Cluster and Pulumi's suffix, this fills IAM's 64 characters.
        name(/^[a-z]([-a-z0-9]{0,34}[a-z0-9])?$/, "Name a role with up to 36 letters, digits and inner hyphens."),
        podRole,
        { error: "Use a map of names to { namespace, serviceAccount, policies }." },
      )
      .default({})
      .describe("Roles that the stack makes, by name.")
      .meta(effect("A pod gets its role when it is created.")),
    keepIssuer: flag
      .default(false)
      .describe(
        "Leaves the issuer in AWS after `pulumi destroy`, for a new stack to take over. Apply it by `up` first.",
      )
      .meta(inPlace),
    existingIssuer: z
      .strictObject({
        url: issuerUrl.describe("The old stack's `serviceAccountIssuer`."),
        bucket: text(/^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$/, "Use a bucket's name.")
          .describe("Its `issuerBucket`, in which this stack then publishes its keys.")
          .meta(outside("bucket")),
        region: name(regionForm, "Use an AWS region, such as us-east-1.")
          .optional()
          .describe("The bucket's region, if it is not the stack's.")
          .meta(outside("region")),
      })
      .optional()
      .describe("The issuer of a cluster that this one restores, so that the roles which trust it go on working.")
      .meta(effect("A change restarts the API servers in turn, twice.")),
  })
  .describe("IAM roles for pods, as on EKS.");

export const keys = z
  .strictObject({
    generation: whole(0, 500)
      .default(0)
      .describe("Raise it by one to move to new CAs, token and encryption keys, SSH key and admin credentials.")
      .meta(
        effect("Restarts each control plane twice, in turn, and replaces the bastion and scaling pools' machines."),
      ),
    trustPrevious: flag
      .default(true)
      .describe("`false`, in a later `up`, shuts out the keys of all other generations for good.")
      .meta(effect("Restarts each control plane in turn, and replaces scaling pools' machines.")),
  })
  .describe("Rotation of the cluster's keys.");

export const iam = z
  .strictObject({
    permissionsBoundary: policyArn.optional().describe("The boundary of every role.").meta(inPlace),
    path: text(/^\/([\w+=,.@-]+\/){0,20}$/, "Use a path that starts and ends with /, such as /platform/.")
      .default("/")
      .describe("The path of every role and instance profile.")
      .meta(effect("A change replaces the roles, which get other ARNs, and the machines.")),
  })
  .describe("Your account's rules for IAM roles.");

export const kmsKeyArn = text(
  /^arn:aws[a-z-]*:kms:[a-z0-9-]+:\d{12}:key\/[\w-]+$/,
  "Use the ARN of a key, not of an alias: arn:aws:kms:REGION:ACCOUNT:key/ID.",
)
  .optional()
  .describe("Your own key for disks, new volumes, new snapshots and the recovery bundle, in place of AWS's.")
  .meta({ ...outside("key"), ...replaces });
