"""What machines see of AWS: their role's credentials, and an S3 and ECR that check signatures and the role's policies."""
import hashlib
import io
import json
import re
import secrets

from moto.core import DEFAULT_ACCOUNT_ID
from moto.core.exceptions import RESTError
from moto.iam.access_control import IAMRequest, S3IAMRequest
from moto.iam.models import iam_backends
from moto.s3.exceptions import S3ClientError
from moto.sts.models import sts_backends
from reading import regions
from werkzeug.wrappers import Request, Response

ACTIONS = {"GET": "GetObject", "HEAD": "GetObject", "PUT": "PutObject", "DELETE": "DeleteObject"}
tokens = set()


def role_of(instance_id):
    for ec2 in regions():
        for association in ec2.iam_instance_profile_associations.values():
            if association.instance.id == instance_id:
                name = association.iam_instance_profile.name
                return iam_backends[DEFAULT_ACCOUNT_ID]["aws"].get_instance_profile(name).roles[0]
    return None


def metadata(request, instance_id, path):
    """IMDSv2. Each machine has a path of its own, where EC2 would know who asks."""
    if (request.method, path) == ("PUT", "api/token") and "X-aws-ec2-metadata-token-ttl-seconds" in request.headers:
        tokens.add(token := secrets.token_urlsafe())
        return Response(token)
    if request.headers.get("X-aws-ec2-metadata-token") not in tokens:
        return Response(status=401)
    role = role_of(instance_id)
    if role and path == "meta-data/iam/security-credentials/":
        return Response(role.name)
    if not role or path != f"meta-data/iam/security-credentials/{role.name}":
        return Response(status=404)
    held = sts_backends[DEFAULT_ACCOUNT_ID]["aws"].assume_role("us-east-1", instance_id, role.arn, None, 3600, None)
    keys = {"AccessKeyId": held.access_key_id, "SecretAccessKey": held.secret_access_key, "Token": held.session_token}
    return Response(json.dumps({"Code": "Success", **keys}))


def refusal(request, body):
    """The code of the error that S3 would give. Only plain calls on objects are known, so any other is denied."""
    _, _, key = request.path[1:].partition("/")
    if "Authorization" not in request.headers or not key or request.args or request.method not in ACTIONS:
        return "AccessDenied"
    if request.headers.get("x-amz-content-sha256") != hashlib.sha256(body).hexdigest():
        return "XAmzContentSHA256Mismatch"
    try:
        call = S3IAMRequest(
            DEFAULT_ACCOUNT_ID, request.method, request.url, {}, body, dict(request.headers), ACTIONS[request.method]
        )
        call.check_signature()
        call.check_action_permitted(f"arn:aws:s3:::{request.path[1:]}")
    except S3ClientError as error:
        return error.error_type
    return None


def ecr_refusal(request, body):
    action = request.headers["X-Amz-Target"].rpartition(".")[2]
    try:
        call = IAMRequest(DEFAULT_ACCOUNT_ID, request.method, request.url, {}, body, dict(request.headers), action)
        call.check_signature()
        call.check_action_permitted("*")
    except RESTError as error:
        return error.error_type
    return None


def in_front_of(moto):
    def application(environ, start_response):
        request = Request(environ)
        asked = re.fullmatch(r"/metadata/([\w-]+)/latest/(.*)", request.path)
        if asked:
            return metadata(request, *asked.groups())(environ, start_response)
        body = request.get_data()
        code = (ecr_refusal if "X-Amz-Target" in request.headers else refusal)(request, body)
        if code:
            return Response(f"<Error><Code>{code}</Code></Error>", 403)(environ, start_response)
        # moto would take the mirror's name for a bucket's.
        return moto({**environ, "wsgi.input": io.BytesIO(body), "HTTP_HOST": "127.0.0.1:5000"}, start_response)

    return application
