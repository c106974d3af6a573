// The address at which AWS finds the keys of the cluster's tokens. Many accounts forbid public buckets, so CloudFront serves it.
import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { stsAudience } from "../model/issuer";
import type { Spec } from "../model/settings";
import { tags } from "../model/tags";
import { bucketPrefix, closed } from "./bucket";
import { policyOf } from "./node-role";

export interface Issuer {
  url: pulumi.Output<string>;
  bucket: pulumi.Output<string>;
  /** The bucket's, if it is not the stack's. */
  region?: string;
  providerArn: pulumi.Output<string>;
}

/** AWS's Managed-CachingDisabled. A new key must be seen as soon as it is published. */
const noCaching = "4135ea2d-6df8-44a3-9df3-4b5a84be39ad";

export function createIssuer(name: string, clusterId: string, opts: pulumi.CustomResourceOptions): Issuer {
  const ownTags = tags(clusterId, "issuer");
  const store = new aws.s3.Bucket(
    name,
    { bucketPrefix: bucketPrefix(clusterId), tags: ownTags },
    { ...opts, ignoreChanges: ["bucketPrefix"] },
  );
  const { bucket } = store;
  const blocked = new aws.s3.BucketPublicAccessBlock(name, { bucket, ...closed }, opts);
  const signing = { originAccessControlOriginType: "s3", signingBehavior: "always", signingProtocol: "sigv4" };
  const access = new aws.cloudfront.OriginAccessControl(name, { name: bucket, ...signing }, opts);
  const reads = ["GET", "HEAD"];
  const distribution = new aws.cloudfront.Distribution(
    name,
    {
      enabled: true,
      comment: "The keys of a Kubernetes cluster's ServiceAccounts",
      origins: [{ originId: "bucket", domainName: store.bucketRegionalDomainName, originAccessControlId: access.id }],
      defaultCacheBehavior: {
        ...{ targetOriginId: "bucket", allowedMethods: reads, cachedMethods: reads },
        ...{ viewerProtocolPolicy: "https-only", cachePolicyId: noCaching },
      },
      restrictions: { geoRestriction: { restrictionType: "none" } },
      viewerCertificate: { cloudfrontDefaultCertificate: true },
      tags: ownTags,
    },
    opts,
  );
  const policy = policyOf({
    Principal: { Service: "cloudfront.amazonaws.com" },
    Action: "s3:GetObject",
    Resource: pulumi.interpolate`${store.arn}/*`,
    Condition: { StringEquals: { "AWS:SourceArn": distribution.arn } },
  });
  const opened = new aws.s3.BucketPolicy(name, { bucket, policy }, { ...opts, dependsOn: [blocked] });
  const url = pulumi.interpolate`https://${distribution.domainName}`;
  const trusted = { url, clientIdLists: [stsAudience], tags: ownTags };
  const provider = new aws.iam.OpenIdConnectProvider(name, trusted, { ...opts, dependsOn: [opened] });
  return { url, bucket, providerArn: provider.arn };
}

export function existingIssuer(
  { url, bucket, region }: NonNullable<Spec["podIdentity"]["existingIssuer"]>,
  parent: pulumi.Resource,
): Issuer {
  const { accountId } = aws.getCallerIdentityOutput({}, { parent });
  const providerArn = pulumi.interpolate`arn:aws:iam::${accountId}:oidc-provider/${url.replace("https://", "")}`;
  return { url: pulumi.output(url), bucket: pulumi.output(bucket), region, providerArn };
}
