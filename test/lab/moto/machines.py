"""What machines see of AWS: their metadata, and services that check signatures and the role's policies."""
import hashlib
import io
import re
from urllib.parse import parse_qsl

import metadata
import rights
from moto.core import DEFAULT_ACCOUNT_ID
from moto.core.exceptions import RESTError
from moto.iam.access_control import IAMRequest, S3IAMRequest
from moto.s3.exceptions import S3ClientError
from werkzeug.wrappers import Request, Response

ACTIONS = {"GET": "GetObject", "HEAD": "GetObject", "PUT": "PutObject", "DELETE": "DeleteObject"}


def s3_refusal(request, body):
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


def query_refusal(request, body):
    """For EC2 and the load balancers."""
    params = dict(parse_qsl(body.decode()))
    try:
        call = IAMRequest(
            DEFAULT_ACCOUNT_ID, request.method, request.url, {}, body, dict(request.headers), params["Action"]
        )
        call.check_signature()
    except RESTError as error:
        return error.error_type
    if rights.allows(call._access_key.collect_policies(), call._service, call._region, params):
        return None
    return "UnauthorizedOperation" if call._service == "ec2" else "AccessDenied"


def refusal(request, body):
    """The body of the error that the service would give, if any."""
    service = next(iter(re.findall(r"/([^/]+)/aws4_request", request.headers.get("Authorization", ""))), "s3")
    judge, form = {
        "ec2": (query_refusal, "<Response><Errors>{}</Errors></Response>"),
        "elasticloadbalancing": (query_refusal, "<ErrorResponse>{}</ErrorResponse>"),
        "ecr": (ecr_refusal, "{}"),
    }.get(service, (s3_refusal, "{}"))
    code = judge(request, body)
    return code and form.format(f"<Error><Code>{code}</Code></Error>")


def in_front_of(moto):
    def application(environ, start_response):
        request = Request(environ)
        asked = re.fullmatch(r"/metadata/([\w-]+)/latest/(.*)", request.path)
        if asked:
            return metadata.answer(request, *asked.groups())(environ, start_response)
        body = request.get_data()
        if error := refusal(request, body):
            return Response(error, 403)(environ, start_response)
        # moto would take the mirror's name for a bucket's.
        return moto({**environ, "wsgi.input": io.BytesIO(body), "HTTP_HOST": "127.0.0.1:5000"}, start_response)

    return application
