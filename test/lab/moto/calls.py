"""Records the IAM action of each call that the product makes, by access key, to hold docs/iam against."""
import functools
import io
import os
import re
from pathlib import Path
from urllib.parse import parse_qs

import botocore.session
from werkzeug.wrappers import Request

# The lab and the scenarios write this scope by hand, or give an SDK the administrator's key.
NOT_THE_PRODUCT = re.compile(r"Credential=(lab/20260101|administrator)/")
SCOPE = re.compile(r"Credential=([^/]+)/[^/]+/[^/]+/([^/]+)/")

# Services that sign by another name than their actions have.
PREFIXES = {"monitoring": "cloudwatch"}

# S3's operations that need an action of another name. Removing a setting mostly takes the right to put it.
S3_ACTIONS = {
    r"HeadBucket|ListObjects(V2)?": "ListBucket",
    r"ListBuckets": "ListAllMyBuckets",
    r"ListObjectVersions": "ListBucketVersions",
    r"HeadObject": "GetObject",
    r"DeleteObjects": "DeleteObject",
    r"CopyObject|UploadPart(Copy)?|(Create|Complete)MultipartUpload": "PutObject",
    r"(Get|Put)Bucket(Accelerate|Lifecycle|Encryption|Replication)(Configuration)?": r"\1\2Configuration",
    r"DeleteBucket(Lifecycle|Encryption|Replication)": r"Put\1Configuration",
    r"(Get|Put)BucketCors": r"\1BucketCORS",
    r"DeleteBucketCors": "PutBucketCORS",
    r"DeleteBucketTagging": "PutBucketTagging",
    r"(Get|Put)(PublicAccessBlock|ObjectLockConfiguration)": r"\1Bucket\2",
    r"DeletePublicAccessBlock": "PutBucketPublicAccessBlock",
}
seen = set()


@functools.cache
def routes(service):
    """Each operation of a REST API, with the method, path and query keys that select it. The most specific is first."""
    model = botocore.session.get_session().get_service_model(service)
    found = []
    for operation in map(model.operation_model, model.operation_names):
        path, _, query = operation.http["requestUri"].partition("?")
        pattern = re.sub(r"\{\w+(\+?)\}", lambda label: ".+" if label[1] else "[^/]+", path.rstrip("/"))
        keys = set(parse_qs(query, keep_blank_values=True))
        shape = operation.input_shape
        for name in shape.required_members if shape else []:
            place = shape.members[name].serialization
            if place.get("location") in ("querystring", "header"):
                keys.add(place["name"].lower() if place["location"] == "header" else place["name"])
        # These two share a route with an ordinary operation, and are sent to other hosts.
        if operation.name not in ("ListDirectoryBuckets", "WriteGetObjectResponse"):
            found.append((operation.name, operation.http["method"], pattern, keys))
    return sorted(found, key=lambda route: -len(route[3]))


def rest_operation(service, request):
    present = {*request.args, *(name.lower() for name in request.headers.keys())}
    for name, method, pattern, keys in routes(service):
        if method == request.method and keys <= present and re.fullmatch(pattern, request.path.rstrip("/")):
            return name
    return None


def s3_action(request, body):
    if request.path.startswith("/v20180820/"):
        return rest_operation("s3control", request)
    name = rest_operation("s3", request) or ""
    for pattern, action in S3_ACTIONS.items():
        if match := re.fullmatch(pattern, name):
            name = match.expand(action)
            break
    versioned = "versionId" in request.args or (request.method == "POST" and b"<VersionId>" in body)
    return name.replace("Object", "ObjectVersion") if versioned else name


def action_of(service, request, body):
    if service == "s3":
        return s3_action(request, body)
    if service in ("route53", "cloudfront"):
        return rest_operation(service, request)
    if target := request.headers.get("X-Amz-Target"):
        return target.rpartition(".")[2]
    return request.args.get("Action") or parse_qs(body.decode(errors="replace")).get("Action", [None])[0]


def keep(line):
    """LAB_CALLS may gather several labs' calls, so a line that is already there is not added again."""
    cache = os.environ.get("LAB_CACHE")
    name = os.environ.get("LAB_CALLS") or (cache and f"{cache}/state/logs/calls.log")
    if not name:
        return
    with Path(name).open("a+") as file:
        file.seek(0)
        if line not in file.read().splitlines():
            file.write(f"{line}\n")


def record(environ):
    request = Request(environ)
    authorization = request.headers.get("Authorization", "")
    scope = SCOPE.search(authorization)
    if not scope or NOT_THE_PRODUCT.search(authorization):
        return
    key, service = scope.groups()
    body = request.get_data()
    environ["wsgi.input"] = io.BytesIO(body)
    # A call that cannot be named is in no policy, so it fails the check and is not lost.
    action = f"{PREFIXES.get(service, service)}:{action_of(service, request, body) or f'Unknown({request.method},{request.path})'}"
    if (key, action) not in seen:
        keep(f"{key} {action}")
        seen.add((key, action))


def by_key():
    return {key: sorted(action for owner, action in seen if owner == key) for key in {key for key, _ in seen}}
