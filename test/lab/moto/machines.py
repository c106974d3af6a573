"""What machines see of AWS: their metadata, and services that check signatures and the role's policies."""
import base64
import hashlib
import io
import json
import re
from urllib.parse import parse_qsl

import calls
import identity
import metadata
import rights
import web_identity
from moto.core import DEFAULT_ACCOUNT_ID
from moto.core.exceptions import RESTError
from moto.iam.access_control import IAMRequest, S3IAMRequest
from moto.s3.exceptions import S3ClientError
from werkzeug.wrappers import Request, Response

ACTIONS = {"GET": "GetObject", "HEAD": "GetObject", "PUT": "PutObject", "DELETE": "DeleteObject"}
ACTIONS["PUT?tagging"] = "PutObjectTagging"


def signed(kind, request, body, action):
    call = kind(DEFAULT_ACCOUNT_ID, request.method, request.url, {}, body, dict(request.headers), action)
    call.check_signature()
    return call


def s3_refusal(request, body):
    """The code of the error that S3 would give. Only plain calls on objects are known, so any other is denied."""
    _, _, key = request.path[1:].partition("/")
    action = ACTIONS.get("?".join([request.method, *request.args]))
    if "Authorization" not in request.headers or not key or not action:
        return "AccessDenied"
    if request.args and request.headers.get("Content-MD5") != base64.b64encode(hashlib.md5(body).digest()).decode():
        return "InvalidDigest"
    if request.headers.get("x-amz-content-sha256") != hashlib.sha256(body).hexdigest():
        return "XAmzContentSHA256Mismatch"
    try:
        signed(S3IAMRequest, request, body, action).check_action_permitted(f"arn:aws:s3:::{request.path[1:]}")
    except S3ClientError as error:
        return error.error_type
    return None


def json_refusal(request, body):
    """For ECR and SQS."""
    action = request.headers["X-Amz-Target"].rpartition(".")[2]
    try:
        call = signed(IAMRequest, request, body, action)
        queue = json.loads(body).get("QueueUrl", "").rpartition("/")[2]
        call.check_action_permitted(f"arn:aws:sqs:{call._region}:{DEFAULT_ACCOUNT_ID}:{queue}" if queue else "*")
    except RESTError as error:
        return error.error_type
    return None


def query_refusal(request, body):
    """For EC2, Auto Scaling, the load balancers and CloudWatch."""
    params = dict(parse_qsl(body.decode()))
    try:
        call = signed(IAMRequest, request, body, params["Action"])
    except RESTError as error:
        return error.error_type
    if rights.allows(call._access_key.collect_policies(), call._service, call._region, params):
        return None
    return "UnauthorizedOperation" if call._service == "ec2" else "AccessDenied"


def refusal(request, body):
    """The body of the error that the service would give, if any."""
    scope = calls.SCOPE.search(request.headers.get("Authorization", ""))
    judge, form = {
        "ec2": (query_refusal, "<Response><Errors>{}</Errors></Response>"),
        "elasticloadbalancing": (query_refusal, "<ErrorResponse>{}</ErrorResponse>"),
        "monitoring": (query_refusal, "<ErrorResponse>{}</ErrorResponse>"),
        "autoscaling": (query_refusal, "<ErrorResponse>{}</ErrorResponse>"),
        "ecr": (json_refusal, "{}"),
        "sqs": (json_refusal, "{}"),
    }.get(scope and scope[2], (s3_refusal, "{}"))
    code = judge(request, body)
    return code and form.format(f"<Error><Code>{code}</Code></Error>")


def in_front_of(moto):
    def application(environ, start_response):
        request = Request(environ)
        asked = re.fullmatch(r"/metadata/([\w-]+)/latest/(.*)", request.path)
        if asked:
            return metadata.answer(request, *asked.groups())(environ, start_response)
        body = request.get_data()
        if f"Action={web_identity.ACTION}".encode() in body and "Authorization" not in request.headers:
            return web_identity.answer(dict(parse_qsl(body.decode())))(environ, start_response)
        if request.host.startswith("sts."):
            return identity.answer(request)(environ, start_response)
        if error := refusal(request, body):
            return Response(error, 403)(environ, start_response)
        if request.headers.get("X-Amz-Target") == "AmazonSQS.ReceiveMessage":
            # moto would wait while it holds the one lock.
            body = json.dumps({**json.loads(body), "WaitTimeSeconds": 0}).encode()
        # moto would take the mirror's name for a bucket's.
        own = {"wsgi.input": io.BytesIO(body), "CONTENT_LENGTH": str(len(body)), "HTTP_HOST": "127.0.0.1:5000"}
        return moto({**environ, **own}, start_response)

    return application
